package dev.gosched;

import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.wait.Interrupts;
import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Go's select. While some case looks ready, it draws one of those and locks that channel alone. Only to conclude that none
 * is ready, and so to take the default or to wait, does it hold every channel's lock at once. To take the default it needs
 * no lock for a {@linkplain ChannelCase#isSignal signal}, nor for a receive that is the only other case.
 */
final class Select {
    private static final int MAX_CASES = 65_536;

    private static final int NONE = -1;

    private Select() {}

    static int run(Case[] cases) {
        StackRoom.check();
        int otherwise = validate(cases);
        for (Case each : cases) each.forget();
        while (true) {
            int drawn = drawReady(cases);
            if (drawn != NONE) {
                if (((ChannelCase<?>) cases[drawn]).tryNow()) return drawn;
            } else if (otherwise != NONE) {
                if (mayTakeDefault(cases)) return otherwise;
            } else {
                Waiter waiter = Waiter.ofCaller();
                WaitNode[] nodes = waiter.nodes(cases.length);
                if (noneIsReady(cases, waiter, nodes)) return await(cases, waiter, nodes);
            }
        }
    }

    /** The action runs once the select is over, so it holds no lock and may block. */
    static <R extends @Nullable Object, X extends Throwable> R run(
            Arm<? extends R, ? extends X> first, Arm<? extends R, ? extends X>[] others) throws X {
        Case[] cases = new Case[1 + others.length];
        for (int i = 0; i < cases.length; i++) {
            Arm<?, ?> arm = i == 0 ? first : others[i - 1];
            cases[i] = Objects.requireNonNull(arm, "an arm is null; disable one with when(false)").trigger;
        }
        int chosen = run(cases);
        return chosen == 0 ? first.action.call() : others[chosen - 1].action.call();
    }

    /** Carries the case out, unless the other comes first, and says whether it did. */
    static boolean before(Case wanted, Case other) {
        return run(new Case[] {wanted, other}) == 0;
    }

    /** Returns the index of the default case, if there is one. */
    private static int validate(Case[] cases) {
        if (cases.length > MAX_CASES) {
            throw new IllegalArgumentException("a select has at most " + MAX_CASES + " cases, not " + cases.length);
        }
        int otherwise = NONE;
        for (int i = 0; i < cases.length; i++) {
            if (Objects.requireNonNull(cases[i], "a case is null; disable one with when(false)")
                    != Case.Marker.OTHERWISE) continue;
            if (otherwise != NONE) throw new IllegalArgumentException("a select has at most one otherwise()");
            otherwise = i;
        }
        return otherwise;
    }

    /** Each of the cases that look ready has the same chance: the nth replaces the choice so far once in n times. */
    private static int drawReady(Case[] cases) {
        int drawn = NONE;
        int ready = 0;
        for (int i = 0; i < cases.length; i++) {
            if (cases[i] instanceof ChannelCase<?> c && c.looksReady() && (++ready == 1 || Caller.random(ready) == 0)) {
                drawn = i;
            }
        }
        return drawn;
    }

    /** Whether, at one instant, no case is ready. Signals are read last: one that is open now was open at that instant. */
    private static boolean mayTakeDefault(Case[] cases) {
        if (!noneButSignalsIsReady(cases)) return false;
        for (Case each : cases) {
            if (each instanceof ChannelCase<?> c && c.isSignal() && !c.isSurelyNotReady()) return false;
        }
        return true;
    }

    private static boolean noneButSignalsIsReady(Case[] cases) {
        ChannelCase<?> only = null;
        for (Case each : cases) {
            if (!(each instanceof ChannelCase<?> c) || c.isSignal()) continue;
            if (only != null) return noneIsReady(cases, null, null);
            only = c;
        }
        if (only != null) return only.isSurelyNotReady() || noneIsReady(cases, null, null);
        Machine.checkpoint();
        return true;
    }

    /**
     * Whether, at one instant, no case is ready. If so, the waiter joins every queue at that instant. With no waiter, the
     * signals are not locked, and the caller must read them afterwards.
     */
    private static boolean noneIsReady(Case[] cases, @Nullable Waiter waiter, WaitNode @Nullable [] nodes) {
        try (Machine.Entry _ = Machine.enterOrYield()) {
            int rank = WaitLock.rankOfCaller();
            try {
                lockAll(cases, rank, waiter != null);
                for (Case each : cases) {
                    if (each instanceof ChannelCase<?> c && c.looksReady()) return false;
                }
                if (waiter != null && nodes != null) joinAll(cases, waiter, nodes);
                return true;
            } finally {
                unlockAll(cases, rank);
            }
        }
    }

    private static void lockAll(Case[] cases, int rank, boolean signalsToo) {
        for (int i = 0; i < cases.length; i++) {
            if (cases[i] instanceof ChannelCase<?> c && (signalsToo || !c.isSignal()) && !c.channel.acquireAs(rank)) {
                unlockAll(cases, rank);
                c.channel.awaitFree();
                i = -1;
            }
        }
    }

    private static void unlockAll(Case[] cases, int rank) {
        for (Case each : cases) {
            if (each instanceof ChannelCase<?> c) c.channel.releaseAs(rank);
        }
    }

    private static void joinAll(Case[] cases, Waiter waiter, WaitNode[] nodes) {
        waiter.begin(reason(cases));
        try {
            for (int i = 0; i < cases.length; i++) {
                if (cases[i] instanceof ChannelCase<?> c) c.join(nodes[i]);
            }
        } catch (VirtualMachineError cannotArmATimer) {
            for (int i = 0; i < cases.length; i++) {
                if (cases[i] instanceof ChannelCase<?> c && c.queue().remove(nodes[i])) nodes[i].takeItem();
            }
            waiter.abandon();
            throw cannotArmATimer;
        }
    }

    private static int await(Case[] cases, Waiter waiter, WaitNode[] nodes) {
        int winner = NONE;
        try {
            winner = waiter.awaitAny();
        } finally {
            withdrawAllBut(winner, cases, nodes);
        }
        if (winner < 0) throw Interrupts.during(reason(cases));
        ((ChannelCase<?>) cases[winner]).finish(nodes[winner].takeItem());
        return winner;
    }

    private static void withdrawAllBut(int winner, Case[] cases, WaitNode[] nodes) {
        for (int i = 0; i < cases.length; i++) {
            if (i == winner || !(cases[i] instanceof ChannelCase<?> c)) continue;
            c.channel.lockToFinish();
            c.queue().remove(nodes[i]);
            c.channel.unlock();
            nodes[i].takeItem();
            c.withdrawn();
        }
    }

    private static WaitReason reason(Case[] cases) {
        for (Case each : cases) {
            if (each instanceof ChannelCase<?>) return WaitReason.SELECT;
        }
        return WaitReason.SELECT_NO_CASES;
    }
}
