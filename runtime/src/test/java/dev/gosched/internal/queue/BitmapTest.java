package dev.gosched.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BitmapTest {
    private static final int SIZE = 200;

    @Test
    void itFindsWhatABitSetFinds() {
        var bitmap = new Bitmap();
        List<Bitmap.Bit> bits = IntStream.range(0, SIZE).mapToObj(bitmap::bit).toList();
        var model = new BitSet();
        var random = new Random(1);
        for (int step = 0; step < 20_000; step++) {
            int number = random.nextInt(SIZE);
            model.set(number, random.nextInt(30) == 0);
            if (model.get(number)) bits.get(number).set();
            else bits.get(number).clear();
            int from = random.nextInt(SIZE + 1);
            int end = random.nextInt(SIZE + 1);
            int next = model.nextSetBit(from);
            assertThat(bitmap.next(from, end)).isEqualTo(next >= 0 && next < end ? next : Bitmap.NONE);
        }
    }
}
