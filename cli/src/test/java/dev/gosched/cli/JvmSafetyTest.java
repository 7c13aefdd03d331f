package dev.gosched.cli;

import static dev.gosched.cli.Hazards.AGENT;
import static dev.gosched.cli.Hazards.OPENS;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.StepEvent;
import com.sun.jdi.event.VMDeathEvent;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.StepRequest;
import dev.gosched.hazards.Debugged;
import dev.gosched.hazards.MountAdvice;
import dev.gosched.hazards.Profiled;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The runtime keeps the JVM's contract, whatever other agents and tools share the JVM with it. */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class JvmSafetyTest {
    @TempDir
    Path dir;

    @Test
    void threadsThatLoadAClassContendForAMonitorAndEndLeaveTheNativeHeapIntact() throws Exception {
        assertThat(new Hazards(dir, AGENT, "-Dgosched.procs=8", "-Dgosched.slice=10ms").outputOf("MonitorChurn"))
                .containsExactly("3200 entries");
    }

    @ParameterizedTest(name = "as a Java agent: {0}, attached later: {1}")
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void aJvmtiAgentSeesTheRightThreadsAndStacks(boolean underAgent, boolean later) throws Exception {
        Path headers = Child.JDK.resolve("include");
        String probe = Hazards.compile(
                dir,
                "bench/src/main/resources/dev/gosched/bench/stress/probe.c",
                "-shared",
                "-fPIC",
                "-DOWNER=" + Profiled.class.getName().replace('.', '_'),
                "-I" + headers,
                "-I" + headers.resolve("linux"));
        var jvm = new Hazards(
                dir,
                underAgent ? AGENT : OPENS,
                later ? "-XX:+EnableDynamicAgentLoading" : "-agentpath:" + probe,
                "--enable-native-access=ALL-UNNAMED",
                "-Dgosched.slice=1m"); // or else the freezer might be the first to ask for JVMTI

        assertThat(later ? jvm.outputOf("Profiled", probe) : jvm.outputOf("Profiled"))
                .containsExactly("400 stacks, 2000 right threads, 2000 right values");
    }

    @Test
    void aDebuggerGivenByItsPathStepsOverASwitch() throws Exception {
        ListeningConnector listener = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(connector -> connector.name().endsWith("SocketListen"))
                .findFirst()
                .orElseThrow();
        var settings = listener.defaultArguments();
        settings.get("localAddress").setValue("127.0.0.1");
        String address = listener.startListening(settings);
        try {
            var debugger = new FutureTask<>(() -> countRightSteps(listener.accept(settings)));
            Thread.ofPlatform().daemon().start(debugger);
            String jdwp = "-agentpath:" + Child.JDK.resolve("lib/libjdwp.so") + "=transport=dt_socket,address=";

            assertThat(new Hazards(dir, AGENT, jdwp + address).outputOf("Debugged"))
                    .isEmpty();
            assertThat(debugger.get()).isEqualTo(40);
        } finally {
            listener.stopListening(settings);
        }
    }

    /** Steps out of every nap, and counts the steps that end in the same thread, in the nap's caller. */
    private static int countRightSteps(VirtualMachine vm) throws InterruptedException {
        var requests = vm.eventRequestManager();
        var loading = requests.createClassPrepareRequest();
        loading.addClassFilter(Debugged.class.getName());
        loading.enable();
        int right = 0;
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMDeathEvent) return right;
                if (event instanceof ClassPrepareEvent loaded) {
                    var method = loaded.referenceType().methodsByName("nap").getFirst();
                    var breakpoint = requests.createBreakpointRequest(method.location());
                    breakpoint.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
                    breakpoint.enable();
                } else if (event instanceof BreakpointEvent stop) {
                    var step = requests.createStepRequest(stop.thread(), StepRequest.STEP_LINE, StepRequest.STEP_OUT);
                    step.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
                    step.enable();
                } else if (event instanceof StepEvent step) {
                    boolean isInCaller = step.location().method().name().startsWith("lambda$main");
                    if (isInCaller && step.thread().equals(((StepRequest) step.request()).thread())) right++;
                    requests.deleteEventRequest(step.request());
                }
            }
            events.resume();
        }
    }

    @Test
    void aHogThatHoldsAThreadsInterruptLockStallsNobody() throws Exception {
        assertThat(new Hazards(dir, AGENT, OPENS).outputOf("MountLock", "interruptLock"))
                .containsExactly("100 waits");
    }

    @Test
    void anAgentThatAdvisesMountsUnderALockStallsNobodyAndSeesEverySwitch() throws Exception {
        Path manifest = Files.writeString(
                dir.resolve("manifest"),
                "Premain-Class: " + MountAdvice.class.getName() + "\nCan-Retransform-Classes: true\n");
        String advice = Hazards.pack(dir, "dev/gosched/hazards/MountAdvice$Calls.class", "-m", manifest.toString());

        var jvm = new Hazards(dir, AGENT, "-Xbootclasspath/a:" + advice, "-javaagent:" + advice);

        assertThat(jvm.outputOf("MountLock", "advice"))
                .containsExactly("100 waits", "50 switches seen", "50 switches seen");
    }

    @Test
    void theJdksThreadDumpListsThreadsThatHaveNotRunYet() throws Exception {
        assertThat(new Hazards(dir, AGENT, "-Dgosched.slice=10ms").outputOf("Backlog"))
                .containsExactly("1000 listed");
    }

    @Test
    void anAheadOfTimeCacheIsMadeAndUsedUnderTheAgent() throws Exception {
        String programs = Hazards.pack(dir, "dev/gosched/hazards");

        var training = new Hazards(dir, AGENT, "-cp", programs, "-XX:AOTCacheOutput=app.aot").run("Service", "2");

        assertThat(training.status()).as(training.out() + training.err()).isZero();
        assertThat(training.out()).contains("20 naps, 2 bytes").doesNotContain("fatal error");
        assertThat(dir.resolve("app.aot")).isNotEmptyFile();

        // In this mode the JVM refuses to start unless it can use the cache.
        var production = new Hazards(dir, AGENT, "-cp", programs, "-XX:AOTCache=app.aot", "-XX:AOTMode=on");
        assertThat(production.outputOf("Service", "2")).containsExactly("20 naps, 2 bytes");
    }

    /** The option leaves the JVM with the modules that a jlink image of them would have, and takes no time. */
    @Test
    void aMissingModuleIsNamedAtStartUp() throws Exception {
        var jvm = new Hazards(dir, AGENT, "--limit-modules=java.base,java.instrument");

        assertThat(jvm.run("Debugged").refusal()).contains("java.management");
    }
}
