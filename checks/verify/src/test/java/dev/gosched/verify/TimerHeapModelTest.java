package dev.gosched.verify;

import static dev.gosched.verify.Model.require;
import static dev.gosched.verify.Mutation.HEIR_IS_CHOSEN_WITHOUT_LOCK;
import static dev.gosched.verify.Mutation.TIMER_HEAP_IS_NOT_LISTED;
import static dev.gosched.verify.Mutation.TIMER_HEAP_IS_UNLISTED_WITHOUT_LOCK;

import dev.gosched.internal.queue.Bitmap;
import dev.gosched.internal.queue.TimerHeap;
import org.junit.jupiter.api.Test;

/** A timer is always in a heap that an idle M will look at. */
class TimerHeapModelTest {
    @Test
    void aHeapThatGainsATimerStaysListed() {
        Model.check(
                () -> {
                    var timed = new Bitmap();
                    var heap = new TimerHeap<Alarm>(timed.bit(0));
                    Actor.runAll(heap::unlistIfEmpty, () -> heap.add(new Alarm(), 1));
                    require(timed.next(0, 1) == 0, "the heap is listed");
                },
                TIMER_HEAP_IS_NOT_LISTED,
                TIMER_HEAP_IS_UNLISTED_WITHOUT_LOCK);
    }

    @Test
    void aTimerThatIsAddedAsItsPRetiresGoesToTheHeir() {
        Model.check(
                () -> {
                    var timed = new Bitmap();
                    var heir = new TimerHeap<Alarm>(timed.bit(0));
                    var heap = new TimerHeap<Alarm>(timed.bit(1));
                    Actor.runAll(() -> heap.add(new Alarm(), 1), () -> heap.moveAllTo(heir));
                    require(heir.earliest() == 1 && timed.next(0, 1) == 0, "the heir has it");
                },
                HEIR_IS_CHOSEN_WITHOUT_LOCK);
    }

    private static final class Alarm extends TimerHeap.Entry {
        @Override
        public void fire(long now) {}
    }
}
