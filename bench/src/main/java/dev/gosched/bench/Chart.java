package dev.gosched.bench;

import dev.gosched.bench.workload.Metric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** gosched's speed against Go's as an SVG: a bar for each case, on a logarithmic scale, to the left for a loss. */
final class Chart {
    private static final int WIDTH = 720;
    private static final int ROW = 18;
    private static final int TOP = 48;
    private static final int PARITY = 320;
    private static final int PIXELS_PER_DOUBLING = 80;
    private static final double LEAST = 0.25;
    private static final double MOST = 16;

    private Chart() {}

    static String of(List<Result> results) {
        Map<String, Double> speeds = speeds(results);
        int height = TOP + ROW * (speeds.size() + 1);
        var svg = new StringBuilder(format("""
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="18" font-weight="bold">Go's time divided by gosched's</text>
                """, WIDTH, height));
        for (double tick = LEAST; tick <= MOST; tick *= 2) {
            svg.append(format("""
                    <path d="M%1$d %2$dV%3$d" stroke="#ddd"/><text x="%1$d" y="%4$d" text-anchor="middle">%5$sx</text>
                    """, x(tick), TOP - 4, height - ROW, TOP - 8, Report.figure(tick)));
        }
        int y = TOP;
        for (var bar : speeds.entrySet()) {
            int end = x(bar.getValue());
            String colour = end < PARITY ? "#d55e00" : "#0072b2";
            svg.append(format(
                    """
                    <text x="10" y="%1$d">%2$s</text><path d="M%3$d %4$dH%5$d" stroke="%6$s" stroke-width="12"/>\
                    <text x="%7$d" y="%1$d">%8$.2f</text>
                    """, y + 12, bar.getKey(), PARITY, y + 8, end, colour, Math.max(end, PARITY) + 5, bar.getValue()));
            y += ROW;
        }
        return svg.append("</svg>\n").toString();
    }

    private static Map<String, Double> speeds(List<Result> results) {
        Map<String, Double> gosched = times(results, Peer.GOSCHED);
        Map<String, Double> go = times(results, Peer.GO);
        var speeds = new LinkedHashMap<String, Double>();
        for (Suite suite : Catalog.SUITES) {
            for (Case c : suite.cases()) {
                Double ours = gosched.get(c.name());
                Double theirs = go.get(c.name());
                if (ours != null && theirs != null && c.shown().contains(Metric.TIME))
                    speeds.put(c.name(), theirs / ours);
            }
        }
        return speeds;
    }

    private static Map<String, Double> times(List<Result> results, Peer peer) {
        var times = new LinkedHashMap<String, Double>();
        for (Result result : results) {
            Double time = result.medians().get(Metric.TIME);
            if (time != null && result.column().equals(peer.toString())) times.put(result.name(), time);
        }
        return times;
    }

    private static int x(double speed) {
        return PARITY + (int) (PIXELS_PER_DOUBLING * Math.log(Math.clamp(speed, LEAST, MOST)) / Math.log(2));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
