package dev.gosched.sync;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.wait.WaitLock;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Limits how often something happens, as Go's {@code x/time/rate} does. It is a bucket of permits that starts full and
 * refills at a steady rate. Callers that must wait are served in the order in which they asked. It has no goroutine and
 * needs no closing.
 *
 * {@snippet :
 * var limiter = new RateLimiter(100, 10); // 100 a second, and up to 10 at once
 * limiter.acquire(ctx, 1);
 * }
 */
public final class RateLimiter {
    private static final double NANOS_PER_SECOND = 1e9;

    private final WaitLock lock = new WaitLock();

    // Written under the lock.
    private volatile double rate;
    private volatile long burst;

    // Guarded by the lock. The permits are negative while reservations are outstanding.
    private @Nullable Clock clock;
    private double permits;
    private long now;
    private long latestDue;

    /**
     * A limiter with a full bucket.
     *
     * @param perSecond the rate; zero never refills, and {@link Double#POSITIVE_INFINITY} allows everything
     * @param burst the size of the bucket, which is the most that one call can take
     * @throws IllegalArgumentException if either is negative, or the rate is not a number
     */
    public RateLimiter(double perSecond, long burst) {
        this.rate = validRate(perSecond);
        this.burst = WeightedSemaphore.notNegative(burst);
    }

    /** The same as {@link #acquire(Context, long)} with no context. */
    public void acquire(long count) {
        acquire(Context.background(), count);
    }

    /**
     * Takes the permits, waiting for them if need be: Go's {@code WaitN}. A wait that ends early cancels its reservation.
     *
     * @throws CancellationException if the context is done or the caller is interrupted first; and at once, around a
     *     {@link TimeoutException}, if the permits would come after the context's deadline
     * @throws IllegalArgumentException if the count is negative or more than the burst
     * @throws IllegalStateException if too few are left and the rate is zero
     */
    public void acquire(Context context, long count) {
        Objects.requireNonNull(context, "the context is null").throwIfDone();
        requireWithinBurst(count);
        long patience = context.deadline()
                .map(deadline -> nanos(Caller.clock().instant().until(deadline)))
                .orElse(NEVER);
        Reservation reservation = reserveWithin(count, patience);
        if (reservation == null) throw rate == 0 || patience == NEVER ? neverRefills() : tooLate();
        reservation.await(context);
    }

    /** Takes the permits if they are there now, and says whether it did: Go's {@code AllowN}. */
    public boolean tryAcquire(long count) {
        return reserveWithin(count, 0) != null;
    }

    /**
     * Waits for the permits if they will come within the timeout. Otherwise it returns false at once.
     *
     * @throws CancellationException if interrupted while waiting
     */
    public boolean tryAcquire(long count, Duration timeout) {
        Reservation reservation = reserveWithin(count, nanos(timeout));
        if (reservation != null) reservation.await(Context.background());
        return reservation != null;
    }

    /**
     * Takes the permits in advance, without waiting: Go's {@code ReserveN}. The caller acts after the reservation's delay,
     * or cancels it.
     *
     * @throws IllegalArgumentException if the count is negative or more than the burst
     * @throws IllegalStateException if too few are left and the rate is zero
     */
    public Reservation reserve(long count) {
        requireWithinBurst(count);
        Reservation reservation = reserveWithin(count, NEVER);
        if (reservation == null) throw neverRefills();
        return reservation;
    }

    /** The permits that it gains in a second. */
    public double rate() {
        return rate;
    }

    /** Changes the rate from now on. Reservations and waits that have begun keep their times. */
    public void setRate(double perSecond) {
        validRate(perSecond);
        lockAndRefill();
        rate = perSecond;
        lock.unlock();
    }

    /** The size of the bucket. */
    public long burst() {
        return burst;
    }

    /** Changes the size of the bucket. A larger one fills at the usual rate. */
    public void setBurst(long size) {
        WeightedSemaphore.notNegative(size);
        lockAndRefill();
        burst = size;
        lock.unlock();
    }

    /** The permits in the bucket now, which are negative while callers wait. */
    public double available() {
        lockAndRefill();
        double count = permits;
        lock.unlock();
        return count;
    }

    @Override
    public String toString() {
        return "RateLimiter[" + rate + " a second, burst " + burst + "]";
    }

    /** Null, with nothing taken, if the permits would come later than that or never. */
    private @Nullable Reservation reserveWithin(long count, long patience) {
        WeightedSemaphore.notNegative(count);
        lockAndRefill();
        try {
            if (count == 0 || isUnlimited()) return new Reservation(0, now, false);
            long delay = count <= permits ? 0 : nanosToGain(count - permits);
            if (count > burst || delay == NEVER || delay > Math.max(patience, 0)) return null;
            Reservation reservation = new Reservation(count, Clock.plus(now, delay), delay > 0);
            permits -= count;
            latestDue = Math.max(latestDue, reservation.due);
            return reservation;
        } finally {
            lock.unlock();
        }
    }

    /** Each simulation has a clock of its own, whose times mean nothing on another, so a new clock gets a full bucket. */
    private void lockAndRefill() {
        lock.lock();
        Clock current = Caller.clock();
        long time = current.now();
        if (current != clock) latestDue = 0;
        permits = current != clock || isUnlimited()
                ? (double) burst
                : Math.min((double) burst, permits + gainedIn(time - now));
        clock = current;
        now = time;
    }

    private boolean isUnlimited() {
        return rate == Double.POSITIVE_INFINITY;
    }

    private double gainedIn(long nanos) {
        return nanos * rate / NANOS_PER_SECOND;
    }

    /** Rounding saturates at NEVER, which is what a rate of zero gives. */
    private long nanosToGain(double count) {
        return Math.round(count * NANOS_PER_SECOND / rate);
    }

    private void requireWithinBurst(long count) {
        if (count > burst && !isUnlimited()) {
            throw new IllegalArgumentException(count + " permits were asked of a limiter whose burst is " + burst);
        }
    }

    private RuntimeException neverRefills() {
        return new IllegalStateException("the permits would never come from " + this);
    }

    private static RuntimeException tooLate() {
        CancellationException late = new CancellationException("the permits would come after the context's deadline");
        late.initCause(new TimeoutException("context deadline would be exceeded"));
        return late;
    }

    private static long nanos(Duration duration) {
        return TimeUnit.NANOSECONDS.convert(Objects.requireNonNull(duration, "the duration is null"));
    }

    private static double validRate(double perSecond) {
        if (perSecond >= 0) return Math.abs(perSecond); // a negative zero would give negative delays
        throw new IllegalArgumentException("a rate must be zero or more, not " + perSecond);
    }

    /** Permits that have been taken in advance. */
    public final class Reservation {
        private final long count;
        private final long due;
        private final boolean delayed;

        // Guarded by the lock.
        private boolean cancelled;

        private Reservation(long count, long due, boolean delayed) {
            this.count = count;
            this.due = due;
            this.delayed = delayed;
        }

        /** How long from now the holder must wait before it acts; zero once its time has come. */
        public Duration delay() {
            return delayed ? Duration.ofNanos(Math.max(0, due - Caller.clock().now())) : Duration.ZERO;
        }

        /**
         * Gives the permits back, less those on which later reservations have counted. It does nothing once their time has
         * come, or the second time.
         */
        public void cancel() {
            lockAndRefill();
            if (!cancelled && due > now && !isUnlimited()) {
                double unused = count - gainedIn(Math.max(0, latestDue - due));
                if (unused > 0) permits = Math.min((double) burst, permits + unused);
                if (due == latestDue) latestDue = Math.max(now, due - nanosToGain((double) count));
            }
            cancelled = true;
            lock.unlock();
        }

        private void await(Context context) {
            if (!delayed) return;
            try {
                Go.sleep(context, delay());
            } catch (CancellationException stopped) {
                cancel();
                throw stopped;
            }
        }
    }
}
