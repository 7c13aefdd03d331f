/**
 * Ordinary JDK code on gosched. Tests tagged {@code agent} run in JVMs started with the packaged agent, once for each way of
 * switching; those tagged {@code sockets} run there and also embedded, on goroutines.
 */
package dev.gosched.unchanged;
