package dev.gosched.verify;

import org.jspecify.annotations.Nullable;

/**
 * A fault that {@link Weaver} plants in a real class, dormant until it is the {@link #active} one. The step that it names
 * is left out, except that a {@code compareAndSet} stores without comparing, and a deadline reads as never.
 */
public enum Mutation {
    THIEF_DOES_NOT_VALIDATE("LocalRunQueue", "stealHalfFrom", "compareAndSet"),
    SPILL_DOES_NOT_VALIDATE("LocalRunQueue", "spillOlderHalf", "compareAndSet"),
    GLOBAL_POLL_TAKES_NO_LOCK("GlobalRunQueue", "poll", "acquire"),
    RESTING_DOES_NOT_LOOK_AGAIN("IdleProtocol", "rest", "lookAgain"),
    SPINNER_DOES_NOT_PASS_ITS_DUTY_ON("IdleProtocol", "stopSpinning", "lookAgain"),
    WATCHER_IS_NOT_ALERTED("IdleProtocol", "wakeBy", "alert"),
    WATCHER_SKIPS_ITS_CHECK("IdleProtocol", "watch", "checkAt"),
    SEND_TAKES_NO_LOCK("Channel", "sendOrJoin", "lock"),
    WAITER_IS_NOT_WOKEN("Waiter", "finish", "wake"),
    GIVING_UP_TAKES_NO_LOCK("WaitQueue", "giveUp", "lockToFinish"),
    SELECT_IS_CLAIMED_BLINDLY("Waiter", "claim", "compareAndSet"),
    SELECT_JOINS_WITHOUT_LOCKS("Select", "noneIsReady", "lockAll"),
    DEFAULT_IS_TAKEN_ON_HINTS("Select", "run", "mayTakeDefault"),
    TIMER_HEAP_IS_NOT_LISTED("TimerHeap", "insert", "set"),
    TIMER_HEAP_IS_UNLISTED_WITHOUT_LOCK("TimerHeap", "unlistIfEmpty", "acquire"),
    HEIR_IS_CHOSEN_WITHOUT_LOCK("TimerHeap", "lockSelfOrHeir", "acquire"),
    CHANNEL_TIMER_IS_SET_WITHOUT_LOCK("TimerChannel", "set", "lock"),
    ENTRY_DOES_NOT_FENCE("Gate", "tryEnter", "fullFence"),
    CLAIM_DOES_NOT_FENCE_OTHERS("ProcessFence", "run", "fenceAllThreads");

    @SuppressWarnings("NonFinalStaticField")
    public static @Nullable Mutation active;

    final String type;
    final String method;

    /** The method that is called there, or the field that is read. */
    final String step;

    Mutation(String type, String method, String step) {
        this.type = type;
        this.method = method;
        this.step = step;
    }
}
