package dev.gosched.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FramesTest {
    private final List<StackTraceElement> stack = new ArrayList<>();

    @Test
    void theProgramsFramesAndTheCallsThatTheyMakeOutliveADeepRecursionInTheJdk() {
        add("java.util.regex.Pattern", "match", 300);
        add("java.lang.String", "matches", 1);
        add("shop.Search", "find", 1);
        add("shop.Handler", "handle", 1);
        add("java.util.concurrent.FutureTask", "run", 2);

        assertThat(printed())
                .hasSize(15)
                .endsWith(
                        "\t... 290 more frames",
                        "\tat java.lang.String.matches(Unknown Source)",
                        "\tat shop.Search.find(Unknown Source)",
                        "\tat shop.Handler.handle(Unknown Source)",
                        "\t... 2 more frames");
    }

    @Test
    void aDeepRecursionInTheProgramKeepsBothItsEnds() {
        add("shop.Tree", "leaf", 1);
        add("shop.Tree", "walk", 500);
        add("shop.Main", "main", 1);

        assertThat(printed())
                .hasSize(51)
                .startsWith("\tat shop.Tree.leaf(Unknown Source)")
                .contains("\t... 452 more frames")
                .endsWith("\tat shop.Main.main(Unknown Source)");
    }

    @Test
    void aStackThatTheJvmCutShortSaysHowToSeeTheRest() {
        add("java.util.regex.Pattern", "match", 1024);

        assertThat(printed().getLast()).contains("-XX:MaxJavaStackTraceDepth");
    }

    private void add(String type, String method, int times) {
        for (int i = 0; i < times; i++) stack.add(new StackTraceElement(type, method, null, -1));
    }

    private List<String> printed() {
        var out = new StringBuilder();
        Frames.print(stack, out);
        return out.toString().lines().toList();
    }
}
