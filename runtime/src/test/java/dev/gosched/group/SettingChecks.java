package dev.gosched.group;

import static dev.gosched.testing.ThreadKind.GOROUTINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.gosched.CpuGroup;
import dev.gosched.internal.group.GroupSetting;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** The {@code gosched.groups} setting. */
final class SettingChecks {
    static final String SETTING = "Reports:threads=Report-*:weight=10:limit=0.5, health : threads = probe"
            + ":threads=*.ping*g,late:threads=Report-7:threads=ab*ba,default:weight=200";

    private SettingChecks() {}

    public static void itSetsWeightsAndLimits() {
        assertThat(CpuGroup.named("Reports")).hasToString("CpuGroup[Reports, weight 10, limit 0.5]");
        assertThat(CpuGroup.named("default")).hasToString("CpuGroup[default, weight 200]");
    }

    public static void theFirstPatternThatMatchesGoesBeforeTheStartersGroup() {
        Map.of(
                        "Report-7", "Reports",
                        "Report-", "Reports",
                        "report-7", "starter",
                        "probe", "health",
                        "probe-1", "starter",
                        "db.pinging", "health",
                        "db.ping", "starter",
                        "abba", "late",
                        "aba", "starter",
                        "", "starter")
                .forEach((name, group) ->
                        assertThat(groupOfThread(name)).as(name).isEqualTo(group));
    }

    public static void whatIsWrongIsNamed() {
        Map.of(
                        "a:weight=heavy", "whole number, not \"heavy\"",
                        "a:limit=50%", "number of cores, not \"50%\"",
                        "a:limit=NaN", "more than 0 cores",
                        "a:wieght=1", "not \"wieght=1\"",
                        "a:threads=", "not \"threads=\"",
                        "a=report-*", "begin with a name",
                        "a,", "blank",
                        ":weight=1", "blank")
                .forEach((setting, cause) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> GroupSetting.apply(setting))
                        .withMessageContainingAll("gosched.groups", cause));
    }

    private static String groupOfThread(String name) {
        var seen = new FutureTask<>(MembershipChecks::current);
        return GOROUTINE
                .call(() -> CpuGroup.named("starter").call(() -> {
                    Thread.ofVirtual().name(name).start(seen);
                    return seen.get();
                }))
                .join();
    }
}
