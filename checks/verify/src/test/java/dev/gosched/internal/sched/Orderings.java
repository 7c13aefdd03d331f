package dev.gosched.internal.sched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.gosched.internal.os.ProcessFence;
import dev.gosched.internal.queue.GlobalRunQueue;
import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.queue.IdleProtocol.Worker;
import dev.gosched.internal.queue.LocalRunQueue;
import dev.gosched.verify.Mutation;
import java.util.concurrent.CancellationException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** The jcstress tests that {@link OrderingTest} runs. Each gets JVMs of its own, whose properties choose the variant. */
public final class Orderings {
    private static final String TWIN = System.getProperty("verify.twin", "");

    private Orderings() {}

    @JCStressTest
    @Outcome(id = "true, true", expect = FORBIDDEN, desc = "The M is inside a claimed gate")
    @Outcome(expect = ACCEPTABLE)
    @State
    public static class GateEntry {
        static {
            if (!TWIN.isEmpty()) Mutation.active = Mutation.valueOf(TWIN);
            if (Boolean.getBoolean("verify.processFence")) {
                ProcessFence.link();
                if (!ProcessFence.coversAllThreads()) throw new IllegalStateException("this system has no membarrier");
            }
        }

        private final Gate gate = new Gate();

        @Actor
        public void machine(ZZ_Result result) {
            result.r1 = gate.tryEnter();
        }

        @Actor
        public void outsider(ZZ_Result result) {
            result.r2 = gate.tryClaim();
        }
    }

    @JCStressTest
    @Outcome(id = "true", expect = ACCEPTABLE)
    @Outcome(id = "false", expect = FORBIDDEN, desc = "The P idles although there is work")
    @State
    @SuppressWarnings("this-escape")
    public static class WorkAgainstRest extends GlobalRunQueue.Item implements IdleProtocol.Host<Object> {
        @SuppressWarnings("StaticAssignmentOfThrowable") // a stack trace would slow every sample
        private static final CancellationException ABOUT_TO_SLEEP = new CancellationException();

        private static final GlobalRunQueue<GlobalRunQueue.Item> OVERFLOW = new GlobalRunQueue<>();
        private static final boolean FENCES = TWIN.isEmpty();

        private final LocalRunQueue<GlobalRunQueue.Item> queue = new LocalRunQueue<>(4, OVERFLOW);
        private final IdleProtocol<Object> idle = new IdleProtocol<>(this, 0);
        private final Worker<Object> worker = new Worker<>(Thread.currentThread(), false);

        public WorkAgainstRest() {
            idle.reserve(1);
            idle.startSpinning(worker, 2);
        }

        @Actor
        public void publish() {
            if (FENCES) queue.pushNext(this);
            else queue.push(this);
            idle.wake();
        }

        @Actor
        public void giveUp() {
            try {
                idle.rest(worker, this, NEVER);
            } catch (CancellationException aboutToSleep) {
                // It has had its last look.
            }
        }

        @Arbiter
        public void somebodyWasWoken(Z_Result result) {
            result.r1 = idle.spinningWorkers() == 1;
        }

        @Override
        public boolean hasWork(boolean exceptFine) {
            return !queue.isEmpty();
        }

        @Override
        public long nextTimer() {
            return NEVER;
        }

        @Override
        public boolean isPolling() {
            return false;
        }

        @Override
        public long now() {
            throw ABOUT_TO_SLEEP;
        }

        @Override
        public boolean startWorker(Object processor) {
            return false;
        }

        @Override
        public boolean watch(Worker<Object> watcher, long nanos) {
            return false;
        }

        @Override
        public void alert(Worker<Object> worker) {}

        @Override
        public void becameBusy(boolean last) {}
    }
}
