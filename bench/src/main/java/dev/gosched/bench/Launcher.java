package dev.gosched.bench;

/** Measures one case in a process of its own. */
interface Launcher {
    Result measure(Case c, Column column);
}
