package dev.gosched.internal.observe.trace;

import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.queue.Padded;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A run of events from one writer, in order of time. An absent P or M is -1, and an absent G is 0. */
@SuppressWarnings("EnumOrdinal")
final class Chunk extends Padded {
    /** Large enough that writers seldom meet at the store, and small enough that a thousand Ms can each hold one. */
    static final int CAPACITY = 512;

    /** The greatest value of an event's {@code extra}. */
    static final int MAX_EXTRA = 0xFFFF;

    private static final VarHandle SIZE = Handles.field(MethodHandles.lookup(), "size", int.class);
    private static final Event[] EVENTS = Event.values();
    private static final Cause[] CAUSES = Cause.values();
    private static final Stop[] STOPS = Stop.values();
    private static final int WORDS = 3;

    // For each event: time; G (48 bits) and extra (16); M (32), P (16), detail (8) and kind (8).
    private final long[] words = new long[CAPACITY * WORDS];
    private @Nullable String @Nullable [] texts;
    private int size;

    // For the writer

    boolean isFull() {
        return size == CAPACITY;
    }

    void clear() {
        size = 0;
        texts = null;
    }

    /** Gives the event that is added next a name: of a thread, or of a group. */
    void attach(String name) {
        if (texts == null) texts = new String[CAPACITY];
        texts[size] = name;
    }

    void add(long time, Event event, int detail, long g, int p, int m, int extra) {
        int at = size * WORDS;
        words[at] = time;
        words[at + 1] = g << 16 | extra;
        words[at + 2] = (long) m << 32 | (p & 0xFFFFL) << 16 | (long) detail << 8 | event.ordinal();
        SIZE.setRelease(this, size + 1); // pairs with size(), since Ms run on while the trace is written
    }

    // For readers

    int size() {
        return (int) SIZE.getAcquire(this);
    }

    long time(int index) {
        return words[index * WORDS];
    }

    long g(int index) {
        return words[index * WORDS + 1] >>> 16;
    }

    int extra(int index) {
        return (int) words[index * WORDS + 1] & MAX_EXTRA;
    }

    int m(int index) {
        return (int) (words[index * WORDS + 2] >> 32);
    }

    int p(int index) {
        return (short) (words[index * WORDS + 2] >> 16);
    }

    Cause cause(int index) {
        return CAUSES[detail(index)];
    }

    Stop stop(int index) {
        return STOPS[detail(index)];
    }

    int detail(int index) {
        return (int) (words[index * WORDS + 2] >> 8) & 0xFF;
    }

    Event event(int index) {
        return EVENTS[(int) words[index * WORDS + 2] & 0xFF];
    }

    @Nullable
    String text(int index) {
        return texts == null ? null : texts[index];
    }
}
