package dev.gosched.internal.wait;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The jcstress test of a waiter, which needs this package. */
public final class WaitOrderings {
    private static final String TWIN = System.getProperty("verify.twin", "");

    private WaitOrderings() {}

    @JCStressTest
    @Outcome(id = "true, false", expect = FORBIDDEN, desc = "The wait is over and the item is not there")
    @Outcome(expect = ACCEPTABLE)
    @State
    public static class ItemAgainstOutcome {
        private static final Thread NOBODY = new Thread(() -> {});
        private static final boolean ITEM_FIRST = TWIN.isEmpty();

        private final Waiter waiter = new Waiter(NOBODY, null).begin(WaitReason.CHAN_RECEIVE);

        @Actor
        public void waker() {
            if (!ITEM_FIRST) waiter.finish(0);
            waiter.complete(this);
        }

        @Actor
        public void receiver(ZZ_Result result) {
            result.r1 = waiter.completesInOnePark();
            result.r2 = waiter.item() != null;
        }
    }
}
