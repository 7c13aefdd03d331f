package dev.gosched.internal.queue;

import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.testing.ThreadKind;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimerHeapTest {
    private final TimerHeap<Alarm> heap = new TimerHeap<>(new Bitmap().bit(0));

    private static final class Alarm extends TimerHeap.Entry {
        @Override
        public void fire(long now) {}

        final long deadline;

        Alarm(long deadline) {
            this.deadline = deadline;
        }
    }

    @Test
    void onlyANewEarliestIsAnnouncedAndNothingIsDueEarly() {
        assertThat(heap.earliest()).isEqualTo(NEVER);
        var first = new Alarm(10);
        assertThat(heap.add(new Alarm(20), 20)).isTrue();
        assertThat(heap.add(new Alarm(30), 30)).isFalse();
        assertThat(heap.add(first, 10)).isTrue();
        assertThat(heap.pollDue(9)).isNull();
        assertThat(heap.pollDue(10)).isSameAs(first);
        assertThat(first.leaveHeap()).isFalse();
        assertThat(heap.earliest()).isEqualTo(20);
    }

    @Test
    void randomAddsRemovalsAndTrimsAgreeWithAList() {
        var random = new Random(1);
        var model = new ArrayList<Alarm>();
        for (int step = 0; step < 20_000; step++) {
            boolean growing = step / 2000 % 2 == 0;
            if (model.isEmpty() || random.nextInt(10) < (growing ? 7 : 3)) {
                model.add(add(heap, random.nextInt(500)));
            } else if (random.nextBoolean()) {
                assertThat(model.remove(random.nextInt(model.size())).leaveHeap())
                        .isTrue();
            } else {
                long earliest = heap.earliest();
                Alarm due = heap.pollDue(500);
                assertThat(due.deadline).isEqualTo(earliest);
                assertThat(model.remove(due)).isTrue();
            }
            heap.trim();
            assertThat(heap.size()).isEqualTo(model.size());
            assertThat(heap.earliest())
                    .isEqualTo(model.stream()
                            .mapToLong(alarm -> alarm.deadline)
                            .min()
                            .orElse(NEVER));
        }
    }

    @Test
    void movedTimersKeepTheirOrderAndCanStillLeave() {
        var heir = new TimerHeap<Alarm>(new Bitmap().bit(0));
        var alarms = IntStream.range(0, 100)
                .mapToObj(i -> add(i % 3 == 0 ? heir : heap, i))
                .toList();
        heap.moveAllTo(heir);
        assertThat(heap.earliest()).isEqualTo(NEVER);
        assertThat(alarms.getLast().leaveHeap()).isTrue();
        assertThat(alarms.get(98).leaveHeap()).isTrue();
        assertThat(LocalRunQueueTest.drain(() -> heir.pollDue(100))).isEqualTo(alarms.subList(0, 98));
    }

    @Test
    void aTimerThatIsStoppedAsItFallsDueIsTakenByExactlyOne() {
        int count = 100_000;
        var stop = new AtomicBoolean();
        var runner = ThreadKind.PLATFORM.call(() -> {
            int fired = 0;
            while (!stop.get()) if (heap.pollDue(0) != null) fired++;
            return fired;
        });
        int stopped = 0;
        for (int i = 0; i < count; i++) if (add(heap, 0).leaveHeap()) stopped++;
        stop.set(true);
        assertThat(stopped + runner.join()).isEqualTo(count);
    }

    private static Alarm add(TimerHeap<Alarm> to, long deadline) {
        var alarm = new Alarm(deadline);
        to.add(alarm, deadline);
        return alarm;
    }
}
