package dev.gosched.verify;

import static dev.gosched.verify.Model.require;
import static dev.gosched.verify.Mutation.GLOBAL_POLL_TAKES_NO_LOCK;
import static dev.gosched.verify.Mutation.SPILL_DOES_NOT_VALIDATE;
import static dev.gosched.verify.Mutation.THIEF_DOES_NOT_VALIDATE;

import dev.gosched.internal.queue.GlobalRunQueue;
import dev.gosched.internal.queue.LocalRunQueue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Every item leaves the queues exactly once. */
class RunQueueModelTest {
    @Test
    void anOwnerAndAThiefNeverTakeTheSameItem() {
        Model.check(
                () -> {
                    var queues = new Queues(3);
                    Actor.runAll(
                            () -> {
                                queues.take(queues.owner.poll());
                                queues.owner.pushNext(new Item(3));
                                queues.owner.pushNext(new Item(4));
                                queues.take(queues.owner.pollNext());
                            },
                            () -> {
                                queues.take(queues.thief.stealHalfFrom(queues.owner));
                                queues.take(queues.owner.pollNext());
                            });
                    queues.requireEachOnce(5);
                },
                THIEF_DOES_NOT_VALIDATE);
    }

    @Test
    void aRingThatSpillsWhileItIsRobbedLosesNothing() {
        Model.check(
                () -> {
                    var queues = new Queues(4);
                    Actor.runAll(
                            () -> queues.owner.push(new Item(4)),
                            () -> queues.take(queues.thief.stealHalfFrom(queues.owner)));
                    queues.requireEachOnce(5);
                },
                SPILL_DOES_NOT_VALIDATE);
    }

    @Test
    void theGlobalQueueGivesEachItemToOneP() {
        Model.check(
                () -> {
                    var queues = new Queues(5);
                    Actor.runAll(() -> queues.take(queues.global.poll()), () -> {
                        queues.global.moveShareTo(queues.thief, 1);
                        queues.global.add(new Item(5));
                    });
                    queues.requireEachOnce(6);
                },
                GLOBAL_POLL_TAKES_NO_LOCK);
    }

    private static final class Queues {
        final GlobalRunQueue<Item> global = new GlobalRunQueue<>();
        final LocalRunQueue<Item> owner = new LocalRunQueue<>(4, global);
        final LocalRunQueue<Item> thief = new LocalRunQueue<>(4, global);
        private int taken;

        Queues(int items) {
            for (int item = 0; item < items; item++) owner.push(new Item(item));
        }

        synchronized boolean take(@Nullable Item item) {
            if (item == null) return false;
            require((taken & (1 << item.number)) == 0, "no item is taken twice");
            taken |= 1 << item.number;
            return true;
        }

        synchronized void requireEachOnce(int items) {
            take(owner.pollNext());
            for (int i = 0; i < items; i++) {
                var _ = take(owner.poll()) || take(thief.poll()) || take(global.poll());
            }
            require(taken == (1 << items) - 1, "no item is lost");
            require(owner.isEmpty() && thief.isEmpty() && global.isEmpty(), "no item is left over");
        }
    }

    private static final class Item extends GlobalRunQueue.Item {
        final int number;

        Item(int number) {
            this.number = number;
        }
    }
}
