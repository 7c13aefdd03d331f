package dev.gosched.internal.scope;

import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.queue.Ring;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.wait.Interruption;
import dev.gosched.internal.wait.WaitLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Some of the started goroutines of one scope. A scope has several such lists, so that Ms seldom share a lock. */
final class Members extends WaitLock {
    /** One goroutine's place. Its fields are guarded by the list that it belongs to. */
    static final class Member extends Ring.Node {
        private final Thread thread;
        // Null before the goroutine starts and after it ends. It stays set while the member is hidden.
        private volatile @Nullable Members list;

        Member(Thread thread) {
            this.thread = thread;
        }

        void end() {
            Members own = lockOwnList();
            if (own == null) return;
            own.ring.remove(this);
            LIST.setRelease(this, (Members) null);
            own.unlock();
        }

        /** Takes the member out of the ring for a leak check, or puts it back. A cancellation skips a hidden member. */
        void setHidden(boolean hidden) {
            Members own = lockOwnList();
            if (own == null) return;
            own.ring.remove(this);
            if (!hidden) own.ring.addLast(this);
            own.unlock();
        }

        private @Nullable Members lockOwnList() {
            for (Members own; (own = list) != null; own.unlock()) {
                own.lockWithoutYielding();
                if (own == list) return own;
            }
            return null;
        }
    }

    private static final VarHandle LIST = Handles.field(MethodHandles.lookup(), Member.class, "list", Members.class);

    private final Ring<Member> ring = new Ring<>();
    private boolean closed;

    /** False if the list has been closed. */
    boolean add(Member member) {
        lockWithoutYielding();
        boolean open = !closed;
        if (open) {
            ring.addLast(member);
            LIST.setRelease(member, this);
        }
        unlock();
        return open;
    }

    /** Refuses new members, then moves each current one to the heir, which is never closed, and interrupts it. */
    void close(Members heir) {
        while (true) {
            lockWithoutYielding();
            closed = true;
            Member member = ring.pollFirst();
            if (member != null) heir.add(member);
            unlock();
            if (member == null) return;
            Interruption.interruptForGood(member.thread);
        }
    }

    void copyTo(List<Fiber> fibers) {
        lockWithoutYielding();
        try {
            for (Member each = ring.first(); each != null; each = ring.after(each)) {
                fibers.add(Objects.requireNonNull(Fiber.of(each.thread)));
            }
        } finally {
            unlock();
        }
    }
}
