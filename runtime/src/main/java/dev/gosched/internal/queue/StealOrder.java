package dev.gosched.internal.queue;

import java.util.Arrays;

/** Random orders in which to visit every P once: any start, and any stride that is coprime to their number. */
public final class StealOrder {
    private final int count;
    private final int[] strides;

    public StealOrder(int count) {
        int[] coprimes = new int[count];
        int found = 0;
        for (int stride = 1; stride <= count; stride++) {
            if (gcd(stride, count) == 1) coprimes[found++] = stride;
        }
        this.count = count;
        this.strides = Arrays.copyOf(coprimes, found);
    }

    /** The P to visit at a step, from 0, of the order that a non-negative random number picks. */
    public int visit(int random, int step) {
        int stride = strides[random / count % strides.length];
        return (int) ((random + (long) step * stride) % count);
    }

    private static int gcd(int a, int b) {
        return b == 0 ? a : gcd(b, a % b);
    }
}
