package dev.gosched.internal.preempt;

import static dev.gosched.internal.preempt.Simulation.MS;
import static dev.gosched.internal.preempt.Simulation.SLICE;
import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.preempt.ProcessorView.Action;
import dev.gosched.internal.preempt.ProcessorView.Activity;
import dev.gosched.internal.preempt.Share.Standing;
import dev.gosched.internal.queue.Ring;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Single decisions of the policy and its parts. Times are in milliseconds, and a slice is 10. */
class PolicyTablesTest {
    private final Policy policy = new Policy(SLICE, 100);
    private final Share share = new Share(new Group("one"), SLICE);
    private final Share other = new Share(new Group("other"), SLICE);
    private int spareThreads = 50;

    @ParameterizedTest
    @CsvSource({
        // activity, is a job, held for, CPU time, queued, idle Ps, action
        "COMPUTING, false,  9,  9, 1, 0, NONE",
        "COMPUTING, false, 10, 10, 1, 0, ENROL",
        "COMPUTING, false, 50,  1, 1, 0, NONE",
        "COMPUTING, false, 50, 50, 0, 1, NONE",
        "COMPUTING, true,  50, 50, 0, 0, NONE",
        "COMPUTING, true,  50, 50, 1, 0, PREEMPT_FOR_QUEUES",
        "COMPUTING, true,  50, 50, 1, 1, NONE",
        "BLOCKED,   false,  1,  0, 1, 0, HAND_OFF",
        "BLOCKED,   false,  1,  0, 0, 0, NONE",
        "BLOCKED,   false, 10,  0, 0, 1, HAND_OFF"
    })
    void whatBecomesOfOneP(Activity activity, boolean isJob, long held, long cpu, int queued, int idle, Action action) {
        var view = new ProcessorView();
        view.activity = activity;
        view.job = isJob ? running(share) : null;
        view.heldFor = held * MS;
        view.cpuOfRun = cpu * MS;
        view.queued = queued;
        view.nextTimer = NEVER;
        decide(idle, List.of(view));
        assertThat(view.action).isEqualTo(action);
    }

    @ParameterizedTest
    @CsvSource({
        // Ps that have a job, of 2; whether one of the jobs holds a wanted lock; may cut in; on the older
        "1, false, false, false",
        "2, false, true,  false",
        "2, true,  true,  true"
    })
    void anIdleMCutsInOnlyWhileEveryPHasAJob(int jobs, boolean isYoungerWanted, boolean mayCutIn, boolean onOlder) {
        Job older = running(share);
        Job younger = running(share);
        policy.setWanted(younger, isYoungerWanted);
        decide(0, List.of(computing(older), computing(younger)));
        if (jobs == 1) policy.finish(younger, SLICE);

        assertThat(policy.mayCutIn()).isEqualTo(mayCutIn);
        assertThat(policy.isBetterToCutInOn(older, younger)).isEqualTo(onOlder);
    }

    @Test
    void nobodyCutsInWhileTheHeapHasNoRoomForAnotherJob() {
        Job job = new ModelJob(share);
        policy.enrol(job, SLICE, 1 << 29, 0);
        decide(0, List.of(computing(job)));
        assertThat(policy.mayCutIn()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"1, HAND_OFF", "512, NONE"})
    void inATightHeapOnlyOneWaitInTheJvmIsHandedOffInASlice(long megabytesHeld, Action second) {
        policy.enrol(new ModelJob(share), SLICE, megabytesHeld << 20, 0);
        List<ProcessorView> views = List.of(new ProcessorView(), new ProcessorView());
        for (ProcessorView view : views) {
            view.activity = Activity.BLOCKED;
            view.waitsInJvm = true;
            view.queued = 1;
            view.nextTimer = NEVER;
        }
        decide(0, views);
        assertThat(views).extracting(view -> view.action).containsExactly(Action.HAND_OFF, second);
    }

    @ParameterizedTest
    @CsvSource({"9, true", "8, false", "5, false", "4, true"})
    void slowQueuesJoinTheBacklogUnlessTheReserveOfThreadsIsForThem(int spare, boolean defers) {
        var view = new ProcessorView();
        view.activity = Activity.COMPUTING;
        view.queued = 1;
        view.queueWait = SLICE;
        view.nextTimer = NEVER;
        spareThreads = spare;
        decide(0, List.of(view));
        assertThat(decide(0, List.of(view)).defersQueued).isEqualTo(defers);
    }

    @Test
    void jobsRunOnUnfrozenOnlyWhileJobsFinishAndNoGroupCouldLose() {
        ProcessorView view = computing(running(share));
        assertThat(decide(0, List.of(view)).mostRunningOn).isEqualTo(2);

        policy.wake(other, 0);
        assertThat(decide(0, List.of(view)).mostRunningOn).isZero();
    }

    @Test
    void jobsAreFrozenAtOnceWhenNoneHasFinishedForLong() {
        ProcessorView view = computing(running(share));
        view.jobProgress = 10 * SLICE;
        assertThat(decide(0, List.of(view)).mostRunningOn).isZero();
    }

    @ParameterizedTest
    @CsvSource({"30, 0, true", "30, 89, true", "30, 90, false", "120, 0, false"})
    void aJobIsYoungUntilItCanHaveRunForTwelveSlices(long used, long waited, boolean isYoung) {
        Job job = new ModelJob(share);
        job.used = used * MS;
        assertThat(job.isYoung(waited * MS, SLICE)).isEqualTo(isYoung);
    }

    @Test
    void aPWaitsForANappingGroupOnlyIfTheOtherIsFurtherAhead() {
        Job ahead = running(other);
        policy.preempt(ahead, 0);
        ProcessorView view = computing(running(share));
        other.group.addCpuTime(5 * SLICE);
        decide(0, List.of(view));

        assertThat(policy.hasOnlyWorkAheadOf(share)).isTrue();
        assertThat(policy.hasOnlyWorkAheadOf(other)).isFalse();
    }

    @Test
    void theOldestJobGoesFirstUnlessAnotherHoldsAWantedLock() {
        Job older = running(share);
        Job younger = running(share);
        policy.defer(new ModelJob(share), 0);
        policy.preempt(younger, 0);
        policy.preempt(older, 0);
        assertThat(policy.next()).isSameAs(older);
        policy.setWanted(younger, true);
        assertThat(policy.next()).isSameAs(younger);
    }

    @Test
    void withNoSpareThreadAJobOfAnyGroupThatHasOneIsFound() {
        policy.defer(new ModelJob(share), 0);
        Job frozen = running(other);
        policy.preempt(frozen, 0);
        assertThat(policy.next()).isNotSameAs(frozen);
        assertThat(policy.nextWithThread()).isSameAs(frozen);
    }

    @Test
    void aLimitedGroupRunsOnlyItsLockHolder() {
        Job withTurn = new ModelJob(share);
        policy.defer(withTurn, 0);
        policy.resume(withTurn);
        policy.preempt(withTurn, 0);
        Job holder = running(share);
        policy.preempt(holder, 0);
        share.group.setLimit(0.1);
        share.group.addCpuTime(SLICE);
        decide(1, List.of(new ProcessorView()));
        assertThat(policy.hasWork()).isFalse();
        policy.setWanted(holder, true);
        assertThat(policy.next()).isSameAs(holder);
    }

    @ParameterizedTest
    @CsvSource({
        // weight, limit, CPU time in 100 ms beside another group's 50, contended, standing
        "100, Infinity,  50, true,  DUE",
        "100, Infinity, 150, true,  AHEAD",
        "300, Infinity, 150, true,  DUE",
        "100, Infinity, 150, false, DUE",
        "100, 0.5,       40, false, DUE",
        "100, 0.5,       60, false, LIMITED"
    })
    void whichGroupsAreHeld(int weight, double limit, long cpu, boolean contended, Standing standing) {
        var shares = new Shares(SLICE);
        shares.wake(share, 0);
        shares.wake(other, 0);
        share.group.setWeight(weight);
        share.group.setLimit(limit);
        share.group.addCpuTime(cpu * MS);
        other.group.addCpuTime(50 * MS);
        shares.update(100 * MS, 100 * MS, 2, contended, contended);
        assertThat(share.standing).isEqualTo(standing);
    }

    @ParameterizedTest
    @CsvSource({
        // allocated by the one job, kept through collections, collections, waiting jobs, room in a heap of 1,000
        " 10,  10, 0,  0, true",
        " 10,  10, 0, 20, false",
        "200,   0, 0,  0, false",
        "200,   0, 1,  0, false",
        "200,   0, 2,  0, true",
        "200, 200, 2,  0, false"
    })
    void whetherTheHeapHasRoom(long allocated, long kept, int collections, int waiting, boolean hasRoom) {
        var heap = new HeapBudget();
        Job job = new ModelJob(share);
        heap.observe(0);
        heap.began(job);
        heap.allocated(job, allocated);
        for (int i = 0; i < collections; i++) {
            heap.observe(500);
            heap.observe(kept);
        }
        assertThat(heap.allowsAnother(1_000, waiting)).isEqualTo(hasRoom);
    }

    @ParameterizedTest
    @CsvSource({"0", "2147483646"})
    void aQueuesAgeIsThatOfItsOldestItemEvenWhenTheCountsWrap(int base) {
        var age = new QueueAge();
        // the time, arrivals, departures, and the age
        for (int[] row : new int[][] {{1, 0, 0, 0}, {2, 2, 0, 0}, {5, 4, 1, 3}, {9, 4, 2, 4}, {12, 4, 4, 0}})
            assertThat(age.at(row[0], base + row[1], base + row[2])).isEqualTo(row[3]);
        for (int i = 0; i < 500; i++)
            assertThat(age.at(20 + i, base + 5 + i, base + 4)).isEqualTo(i);
    }

    @ParameterizedTest
    @CsvSource({"0", "1", "2"})
    void aRingKeepsANodeWhereItWasAdded(int place) {
        var ring = new Ring<Job>();
        Job[] listed = {new ModelJob(share), new ModelJob(share), null};
        ring.addLast(listed[1]);
        ring.addFirst(listed[0]);
        Job added = new ModelJob(share);
        ring.addBefore(listed[place], added);
        for (int i = 0; i < place; i++) assertThat(ring.pollFirst()).isSameAs(listed[i]);
        assertThat(ring.pollFirst()).isSameAs(added);
        assertThat(ring.remove(added)).isFalse();
        assertThat(ring.size()).isEqualTo(2 - place);
    }

    private Job running(Share owner) {
        Job job = new ModelJob(owner);
        policy.enrol(job, SLICE, 0, 0);
        return job;
    }

    private static ProcessorView computing(Job job) {
        var view = new ProcessorView();
        view.activity = Activity.COMPUTING;
        view.job = job;
        view.nextTimer = NEVER;
        return view;
    }

    private Observation decide(int idleProcessors, List<ProcessorView> views) {
        var seen = new Observation();
        seen.now = SLICE;
        seen.elapsed = SLICE;
        seen.processors = views;
        seen.idleProcessors = idleProcessors;
        seen.spareThreads = spareThreads;
        seen.heapLimit = 1 << 30;
        seen.canFreeze = true;
        policy.decide(seen);
        return seen;
    }
}
