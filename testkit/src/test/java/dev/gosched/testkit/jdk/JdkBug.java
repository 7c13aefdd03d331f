package dev.gosched.testkit.jdk;

/**
 * Classic bugs, each with its repair, in programs that use nothing but the JDK. The comparison with other tools runs these
 * too, so this package must not depend on gosched or on JUnit.
 */
public enum JdkBug {
    LOCK_ORDER("Lock cycle"),
    MONITOR_ORDER("Lock cycle"),
    SYNCHRONIZED_GET_THEN_SET("a deposit was lost"),
    MUTUAL_TRANSFER("Lock cycle"),
    DINING_PHILOSOPHERS("Lock cycle"),
    NOTIFY_BEFORE_WAIT("[Object.wait]"),
    WAIT_UNDER_IF("NoSuchElementException"),
    NOTIFY_WAKES_THE_WRONG_SIDE("[Object.wait]"),
    WAIT_HOLDING_AN_OUTER_MONITOR("[monitor]"),
    CONDITION_CHECKED_OUTSIDE_ITS_LOCK("ConditionObject.await"),
    READ_LOCK_UPGRADE("WriteLock.lock"),
    OPTIMISTIC_READ_NOT_VALIDATED("half a move"),
    RELEASE_WITHOUT_ACQUIRE("a permit was invented"),
    PLAIN_INCREMENT("an increment was lost"),
    VOLATILE_INCREMENT("an increment was lost"),
    ATOMIC_CHECK_THEN_ACT("sold twice"),
    CONTAINS_THEN_PUT("two sessions"),
    IS_EMPTY_THEN_REMOVE("NoSuchElementException"),
    LAZY_INIT_CHECKED_ONCE("made twice"),
    FLAG_SET_BEFORE_DATA("not there yet"),
    PETERSON_WRITES_SWAPPED("both are inside"),
    ABA("came back"),
    BOUNDS_IN_TWO_ATOMICS("crossed"),
    RETAIN_AFTER_LAST_RELEASE("freed twice"),
    ITERATING_A_SYNCHRONIZED_LIST("ConcurrentModificationException"),
    VECTOR_SIZE_THEN_GET("IndexOutOfBounds"),
    ONE_PILL_FOR_TWO_CONSUMERS("ArrayBlockingQueue.take"),
    START_ORDER_TAKEN_FOR_RUN_ORDER("out of order"),
    TASK_WAITS_FOR_ITS_OWN_POOL("FutureTask.get"),
    COUNT_DOWN_BEFORE_THE_RESULT("not there yet"),
    BARRIER_MISSING_BETWEEN_ROUNDS("overlapped"),
    SUBMIT_RACES_WITH_SHUTDOWN("RejectedExecutionException"),
    JOINS_THE_WRONG_STAGE("not saved yet"),
    MAILBOX_GOES_IDLE_TOO_SOON("never handled");

    private final String symptom;

    JdkBug(String symptom) {
        this.symptom = symptom;
    }

    /** The calls are direct because Lincheck instruments a class only once it has seen a call of it. */
    public void run(boolean repaired) throws Exception {
        switch (this) {
            case LOCK_ORDER -> LockBugs.lockOrder(repaired);
            case MONITOR_ORDER -> LockBugs.monitorOrder(repaired);
            case SYNCHRONIZED_GET_THEN_SET -> LockBugs.synchronizedGetThenSet(repaired);
            case MUTUAL_TRANSFER -> LockBugs.mutualTransfer(repaired);
            case DINING_PHILOSOPHERS -> LockBugs.diningPhilosophers(repaired);
            case NOTIFY_BEFORE_WAIT -> LockBugs.notifyBeforeWait(repaired);
            case WAIT_UNDER_IF -> LockBugs.waitUnderIf(repaired);
            case NOTIFY_WAKES_THE_WRONG_SIDE -> LockBugs.notifyWakesTheWrongSide(repaired);
            case WAIT_HOLDING_AN_OUTER_MONITOR -> LockBugs.waitHoldingAnOuterMonitor(repaired);
            case CONDITION_CHECKED_OUTSIDE_ITS_LOCK -> LockBugs.conditionCheckedOutsideItsLock(repaired);
            case READ_LOCK_UPGRADE -> LockBugs.readLockUpgrade(repaired);
            case OPTIMISTIC_READ_NOT_VALIDATED -> LockBugs.optimisticReadNotValidated(repaired);
            case RELEASE_WITHOUT_ACQUIRE -> LockBugs.releaseWithoutAcquire(repaired);
            case PLAIN_INCREMENT -> RaceBugs.plainIncrement(repaired);
            case VOLATILE_INCREMENT -> RaceBugs.volatileIncrement(repaired);
            case ATOMIC_CHECK_THEN_ACT -> RaceBugs.atomicCheckThenAct(repaired);
            case CONTAINS_THEN_PUT -> RaceBugs.containsThenPut(repaired);
            case IS_EMPTY_THEN_REMOVE -> RaceBugs.isEmptyThenRemove(repaired);
            case LAZY_INIT_CHECKED_ONCE -> RaceBugs.lazyInitCheckedOnce(repaired);
            case FLAG_SET_BEFORE_DATA -> RaceBugs.flagSetBeforeData(repaired);
            case PETERSON_WRITES_SWAPPED -> RaceBugs.petersonWritesSwapped(repaired);
            case ABA -> RaceBugs.aba(repaired);
            case BOUNDS_IN_TWO_ATOMICS -> RaceBugs.boundsInTwoAtomics(repaired);
            case RETAIN_AFTER_LAST_RELEASE -> RaceBugs.retainAfterLastRelease(repaired);
            case ITERATING_A_SYNCHRONIZED_LIST -> RaceBugs.iteratingASynchronizedList(repaired);
            case VECTOR_SIZE_THEN_GET -> RaceBugs.vectorSizeThenGet(repaired);
            case ONE_PILL_FOR_TWO_CONSUMERS -> TaskBugs.onePillForTwoConsumers(repaired);
            case START_ORDER_TAKEN_FOR_RUN_ORDER -> TaskBugs.startOrderTakenForRunOrder(repaired);
            case TASK_WAITS_FOR_ITS_OWN_POOL -> TaskBugs.taskWaitsForItsOwnPool(repaired);
            case COUNT_DOWN_BEFORE_THE_RESULT -> TaskBugs.countDownBeforeTheResult(repaired);
            case BARRIER_MISSING_BETWEEN_ROUNDS -> TaskBugs.barrierMissingBetweenRounds(repaired);
            case SUBMIT_RACES_WITH_SHUTDOWN -> TaskBugs.submitRacesWithShutdown(repaired);
            case JOINS_THE_WRONG_STAGE -> TaskBugs.joinsTheWrongStage(repaired);
            case MAILBOX_GOES_IDLE_TOO_SOON -> TaskBugs.mailboxGoesIdleTooSoon(repaired);
        }
    }

    /** Words that the kit's report must have. */
    public String symptom() {
        return symptom;
    }
}
