package dev.gosched.bench.workload;

import java.util.Arrays;

/**
 * The sequential parts of the parallel sort. Mirrored in programs.go; a library's sort would compare
 * the libraries.
 */
public final class MergeSort {
    /** Ranges up to this long are sorted by one task. */
    public static final int GRAIN = 1_024;

    private static final int INSERTION_LIMIT = 16;

    private final int[] values;
    private final int[] scratch;
    private final long sum;

    public MergeSort(int size) {
        values = new int[size];
        scratch = new int[size];
        int x = 1;
        for (int i = 0; i < size; i++) {
            x ^= x << 13;
            x ^= x >>> 17;
            x ^= x << 5;
            values[i] = x;
        }
        sum = Arrays.stream(values).asLongStream().sum();
    }

    public void sort(int from, int to) {
        if (to - from <= INSERTION_LIMIT) {
            insertionSort(from, to);
            return;
        }
        int middle = (from + to) >>> 1;
        sort(from, middle);
        sort(middle, to);
        merge(from, middle, to);
    }

    private void insertionSort(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            int value = values[i];
            int j = i;
            for (; j > from && values[j - 1] > value; j--) {
                values[j] = values[j - 1];
            }
            values[j] = value;
        }
    }

    public void merge(int from, int middle, int to) {
        System.arraycopy(values, from, scratch, from, middle - from);
        int left = from;
        int right = middle;
        int out = from;
        while (left < middle && right < to) {
            int a = scratch[left];
            int b = values[right];
            int fromLeft = a <= b ? 1 : 0;
            values[out++] = Math.min(a, b);
            left += fromLeft;
            right += 1 - fromLeft;
        }
        System.arraycopy(scratch, left, values, out, middle - left);
    }

    public void check(Run run) {
        int descents = 0;
        for (int i = 1; i < values.length; i++) {
            descents += values[i - 1] > values[i] ? 1 : 0;
        }
        run.check(0, descents);
        run.check(sum, Arrays.stream(values).asLongStream().sum());
    }
}
