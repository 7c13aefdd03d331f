package dev.gosched.testkit.jdk;

/**
 * Classic bugs, each with its repair, in programs that use nothing but the JDK. The comparison with other tools runs these
 * too, so this package must not depend on gosched or on JUnit.
 */
@SuppressWarnings("ImmutableEnumChecker")
public enum JdkBug {
    LOCK_ORDER(LockBugs::lockOrder, "Lock cycle"),
    MONITOR_ORDER(LockBugs::monitorOrder, "Lock cycle"),
    SYNCHRONIZED_GET_THEN_SET(LockBugs::synchronizedGetThenSet, "a deposit was lost"),
    MUTUAL_TRANSFER(LockBugs::mutualTransfer, "Lock cycle"),
    DINING_PHILOSOPHERS(LockBugs::diningPhilosophers, "Lock cycle"),
    NOTIFY_BEFORE_WAIT(LockBugs::notifyBeforeWait, "[Object.wait]"),
    WAIT_UNDER_IF(LockBugs::waitUnderIf, "NoSuchElementException"),
    NOTIFY_WAKES_THE_WRONG_SIDE(LockBugs::notifyWakesTheWrongSide, "[Object.wait]"),
    WAIT_HOLDING_AN_OUTER_MONITOR(LockBugs::waitHoldingAnOuterMonitor, "[monitor]"),
    CONDITION_CHECKED_OUTSIDE_ITS_LOCK(LockBugs::conditionCheckedOutsideItsLock, "ConditionObject.await"),
    READ_LOCK_UPGRADE(LockBugs::readLockUpgrade, "WriteLock.lock"),
    OPTIMISTIC_READ_NOT_VALIDATED(LockBugs::optimisticReadNotValidated, "half a move"),
    RELEASE_WITHOUT_ACQUIRE(LockBugs::releaseWithoutAcquire, "a permit was invented"),
    PLAIN_INCREMENT(RaceBugs::plainIncrement, "an increment was lost"),
    VOLATILE_INCREMENT(RaceBugs::volatileIncrement, "an increment was lost"),
    ATOMIC_CHECK_THEN_ACT(RaceBugs::atomicCheckThenAct, "sold twice"),
    CONTAINS_THEN_PUT(RaceBugs::containsThenPut, "two sessions"),
    IS_EMPTY_THEN_REMOVE(RaceBugs::isEmptyThenRemove, "NoSuchElementException"),
    LAZY_INIT_CHECKED_ONCE(RaceBugs::lazyInitCheckedOnce, "made twice"),
    FLAG_SET_BEFORE_DATA(RaceBugs::flagSetBeforeData, "not there yet"),
    PETERSON_WRITES_SWAPPED(RaceBugs::petersonWritesSwapped, "both are inside"),
    ABA(RaceBugs::aba, "came back"),
    BOUNDS_IN_TWO_ATOMICS(RaceBugs::boundsInTwoAtomics, "crossed"),
    RETAIN_AFTER_LAST_RELEASE(RaceBugs::retainAfterLastRelease, "freed twice"),
    ITERATING_A_SYNCHRONIZED_LIST(RaceBugs::iteratingASynchronizedList, "ConcurrentModificationException"),
    VECTOR_SIZE_THEN_GET(RaceBugs::vectorSizeThenGet, "IndexOutOfBounds"),
    ONE_PILL_FOR_TWO_CONSUMERS(TaskBugs::onePillForTwoConsumers, "ArrayBlockingQueue.take"),
    START_ORDER_TAKEN_FOR_RUN_ORDER(TaskBugs::startOrderTakenForRunOrder, "out of order"),
    TASK_WAITS_FOR_ITS_OWN_POOL(TaskBugs::taskWaitsForItsOwnPool, "FutureTask.get"),
    COUNT_DOWN_BEFORE_THE_RESULT(TaskBugs::countDownBeforeTheResult, "not there yet"),
    BARRIER_MISSING_BETWEEN_ROUNDS(TaskBugs::barrierMissingBetweenRounds, "overlapped"),
    SUBMIT_RACES_WITH_SHUTDOWN(TaskBugs::submitRacesWithShutdown, "RejectedExecutionException"),
    JOINS_THE_WRONG_STAGE(TaskBugs::joinsTheWrongStage, "not saved yet"),
    MAILBOX_GOES_IDLE_TOO_SOON(TaskBugs::mailboxGoesIdleTooSoon, "never handled");

    private interface Program {
        void run(boolean repaired) throws Exception;
    }

    private final Program program;
    private final String symptom;

    JdkBug(Program program, String symptom) {
        this.program = program;
        this.symptom = symptom;
    }

    public void run(boolean repaired) throws Exception {
        program.run(repaired);
    }

    /** Words that the kit's report must have. */
    public String symptom() {
        return symptom;
    }
}
