package dev.gosched.internal.preempt;

import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.threads.HeldLocks;
import dev.gosched.internal.jvm.threads.JdkThreads;
import dev.gosched.internal.jvm.threads.Jvmti;
import dev.gosched.internal.jvm.threads.Stacks;
import dev.gosched.internal.wait.Locks;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * Uses the parts of the JDK that the first preemption will need, as the scheduler starts. A class whose initialiser runs out
 * of memory stays broken for the whole program, and a small heap can fill faster than our threads initialise them.
 */
final class Rehearsal {
    // Other classes that our threads initialise from the first preemption on, as -Xlog:class+init shows.
    private static final List<String> CLASSES = List.of(
            "java.lang.invoke.StringConcatFactory$InlineHiddenClassStrategy",
            "java.lang.invoke.StringConcatFactory",
            "java.util.concurrent.LinkedTransferQueue$DualNode",
            "java.util.concurrent.ThreadLocalRandom",
            "java.util.stream.MatchOps$MatchKind",
            "java.util.stream.ReferencePipeline$StatefulOp",
            "java.util.stream.SliceOps",
            "jdk.internal.foreign.abi.Binding$Cast",
            "jdk.internal.foreign.abi.BindingSpecializer$1",
            "jdk.internal.foreign.abi.UpcallLinker",
            "jdk.internal.foreign.abi.UpcallStubs",
            "jdk.internal.util.random.RandomSupport",
            "dev.gosched.internal.preempt.Job$State",
            "dev.gosched.internal.preempt.LiveJob",
            "dev.gosched.internal.preempt.LiveJob$Freeze");

    private Rehearsal() {}

    static void run(Freezer freezer) {
        CLASSES.forEach(Rehearsal::initialise);
        Management.load();
        Thread self = Thread.currentThread();
        JdkThreads.forEach(Stream.of(self).map(thread -> thread), Locks::parkedFor);
        var _ = HeldLocks.monitorsOf(self);
        Stacks.awaitPoll(self);
        if (!freezer.isAvailable()) return;
        Executors.newCachedThreadPool().shutdown();
        Jvmti.link();
    }

    private static void initialise(String name) {
        try {
            Class.forName(name);
        } catch (ClassNotFoundException notInThisRelease) {
            // Then nothing will need it.
        }
    }
}
