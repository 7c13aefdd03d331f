package dev.gosched.internal.queue;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** A set of Ps by number, so that a search reads one word for every 64 Ps and then visits only the members. */
public final class Bitmap {
    public static final int NONE = -1;

    // An AtomicLong needs no memory to link at its first use, as an element of an atomic array would.
    private volatile AtomicLong[] words = {};

    /** The one handle by which a number joins and leaves. One thread at a time may ask. */
    public Bit bit(int number) {
        while (words.length <= number / Long.SIZE) {
            AtomicLong[] more = Arrays.copyOf(words, words.length + 1);
            more[words.length] = new AtomicLong();
            words = more;
        }
        return new Bit(words[number / Long.SIZE], 1L << number);
    }

    /** The least member that is at least {@code from} and less than {@code end}, or {@link #NONE}. The range must have its bits. */
    public int next(int from, int end) {
        for (int at = from; at < end; at = (at | (Long.SIZE - 1)) + 1) {
            long rest = words[at / Long.SIZE].get() >>> at;
            if (rest == 0) continue;
            int member = at + Long.numberOfTrailingZeros(rest);
            return member < end ? member : NONE;
        }
        return NONE;
    }

    /** One thread at a time may use it. It writes the shared word, with a full fence, only if the bit changes. */
    public static final class Bit {
        private final AtomicLong word;
        private final long mask;
        private boolean isSet;

        private Bit(AtomicLong word, long mask) {
            this.word = word;
            this.mask = mask;
        }

        public void set() {
            if (isSet) return;
            word.getAndAdd(mask);
            isSet = true;
        }

        public void clear() {
            if (!isSet) return;
            word.getAndAdd(-mask);
            isSet = false;
        }
    }
}
