package dev.gosched.internal.sched;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.threads.VThread;
import dev.gosched.internal.queue.GlobalRunQueue;
import org.jspecify.annotations.Nullable;

/** A G: a small record of work to do. It has no thread and no stack until it first runs. */
public abstract class Goroutine extends GlobalRunQueue.Item {
    long id;

    /** Its {@code Fiber}, from when it starts until it has ended. */
    @Nullable
    VThread thread;

    private boolean hasStarted;

    private Group group = Groups.DEFAULT;

    /** Called once, on the G's own thread. */
    protected abstract void run();

    /** Starts the thread that was made for the G. By default the JDK keeps track of it. */
    protected void start(Thread own) {
        own.start();
    }

    final void setThread(VThread own) {
        thread = own;
        hasStarted = true;
    }

    /** For a G that has ended. If it was queued for long it is in the old generation, and would keep its thread alive from there. */
    final void forgetThread() {
        thread = null;
    }

    /** It stays true, so a second entry in a queue cannot start the G again. */
    public final boolean hasStarted() {
        return hasStarted;
    }

    /** Unique within its scheduler, from 1. */
    public final long id() {
        return id;
    }

    public final Group group() {
        return group;
    }

    /** Any thread may call this. The G's M and the preemptor see the new group by sysmon's next pass. */
    public final void setGroup(Group group) {
        this.group = group;
    }

    /** The class of the user's code that it runs, or null if it stands for a plain virtual thread. For observers. */
    public @Nullable Class<?> origin() {
        return null;
    }
}
