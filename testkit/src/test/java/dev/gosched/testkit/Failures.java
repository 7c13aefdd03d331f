package dev.gosched.testkit;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gosched.Body;

final class Failures {
    private Failures() {}

    static SimulationFailure of(Simulation simulation, Body body) {
        return assertThrows(SimulationFailure.class, () -> simulation.run(body));
    }

    static SimulationFailure of(Body body) {
        return of(Simulation.ofSeed(1), body);
    }

    /** The end of a report. What comes before may name threads and objects, which are new in each run. */
    static String stepsOf(SimulationFailure failure) {
        return failure.getMessage().substring(failure.getMessage().indexOf("Last steps:"));
    }
}
