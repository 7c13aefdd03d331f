package dev.gosched.testkit.internal.run;

import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An instruction of the program at which the kit is called. Rewritten code names it by its number. */
public final class Site {
    /** What an operation says about whether its goroutine is waiting in a loop. */
    enum Role {
        ACTS,
        /** It only looks at something that another goroutine may change, or at the clock. */
        POLLS,
        /** It is what a spin-wait calls between two looks. */
        HINTS
    }

    /** A source file, and whether its classes are the code under test rather than a library's. */
    public record Source(String name, boolean underTest) {}

    private static final Set<String> HINTS = Set.of("onSpinWait", "yield", "yieldNow");
    private static final Set<String> QUERIES =
            Set.of("size", "sum", "peek", "now", "instant", "nanoTime", "currentTimeMillis", "availablePermits");

    private static volatile Site[] all = new Site[1024];
    private static int count;

    final Source source;
    final String member;
    final String descriptor;
    private final String owner;
    private final String verb;
    private final int line;
    private @Nullable Role role;

    /** What the instruction did for the last class that it met. Threads may race to set it. */
    Effect.@Nullable Resolved lastResolved;

    private Site(Source source, int line, String verb, String owner, String member, String descriptor) {
        this.source = source;
        this.line = line;
        this.verb = verb;
        this.owner = owner;
        this.member = member;
        this.descriptor = descriptor;
    }

    /** Registers a call, and returns its number. The owner is a class's internal name. */
    public static int ofCall(Source source, int line, String owner, String method, String descriptor) {
        return register(new Site(source, line, "", owner, method, descriptor));
    }

    /** Registers a read or a write, and returns its number. */
    public static int ofAccess(Source source, int line, boolean writes, String owner, String field) {
        return register(new Site(source, line, writes ? "write " : "read ", owner, field.intern(), ""));
    }

    /** Registers an instruction that names no member, and returns its number. */
    public static int of(Source source, int line, String operation) {
        return register(new Site(source, line, "", "", operation, ""));
    }

    private static synchronized int register(Site site) {
        Site[] sites = count < all.length ? all : Arrays.copyOf(all, 2 * count);
        sites[count] = site;
        all = sites;
        return count++;
    }

    static Site numbered(int number) {
        return all[number];
    }

    Role role() {
        if (role == null) role = HINTS.contains(member) ? Role.HINTS : onlyLooks() ? Role.POLLS : Role.ACTS;
        return role;
    }

    private boolean onlyLooks() {
        if (verb.equals("read ")) return true;
        boolean isGetter = member.startsWith("is") || (member.startsWith("get") && !member.startsWith("getAnd"));
        return descriptor.startsWith("()") && (isGetter || QUERIES.contains(member));
    }

    /** The same for the same instruction, even if its class has been rewritten again. */
    int fingerprint() {
        return 31 * member.hashCode() + line;
    }

    String operation() {
        String type = owner.substring(Math.max(owner.lastIndexOf('/'), owner.lastIndexOf('$')) + 1);
        return verb + (type.isEmpty() ? member : type + "." + member);
    }

    String location() {
        return line > 0 ? source.name + ":" + line : source.name;
    }
}
