package dev.gosched.testkit.internal.rewrite;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one method of the JDK use a simulation's clock, threads and pools when it is called from inside one. */
final class JdkRewriter implements CodeTransform {
    private static final String THREAD = "java.lang.Thread";
    private static final String CONCURRENT = "java.util.concurrent.";

    /** The classes outside {@code java.util.concurrent} whose calls are replaced. */
    private static final List<String> CALLERS = List.of(
            THREAD,
            "java.lang.ThreadLocal",
            "java.lang.VirtualThread",
            "java.lang.ref.ReferenceQueue",
            "java.time.Clock$SystemClock",
            "java.time.Clock$SystemInstantSource",
            "java.util.Date",
            "java.util.GregorianCalendar",
            "java.util.Random",
            "java.util.Timer",
            "java.util.TimerThread");

    /** The members by whose use a class of {@code java.util.concurrent} is found to need rewriting. */
    private static final Set<String> WATCHED =
            Set.of("nanoTime", "currentTimeMillis", "currentThread", "park", "unpark", "wait", "common", "ASYNC_POOL");

    /** The hook that is told of each new instance. */
    private static final Map<String, String> COUNTED = Map.of(
            CONCURRENT + "ThreadPoolExecutor",
            "madePool",
            CONCURRENT + "ForkJoinPool",
            "madePool",
            "java.util.Timer",
            "madePool",
            CONCURRENT + "locks.ReentrantLock$Sync",
            "madeLock",
            CONCURRENT + "locks.ReentrantReadWriteLock$Sync",
            "madeLock");

    private final String type;
    private final String method;
    private final List<Prologue> prologues;

    private JdkRewriter(String type, MethodModel method) {
        this.type = type;
        this.method = method.methodName().stringValue();
        this.prologues = prologuesOf(type)
                .filter(prologue -> prologue.methods().test(method))
                .toList();
    }

    /** The classes to rewrite, loaded. They are looked for in this JDK, since each release has others. */
    static Set<Class<?>> targets() throws IOException, ClassNotFoundException {
        List<String> names = new ArrayList<>(CALLERS);
        names.addAll(COUNTED.keySet());
        Prologue.ALL.forEach(prologue -> names.add(prologue.type()));
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base/java/util/concurrent");
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                ClassModel model = ClassFile.of().parse(file);
                if (usesWatchedMember(model)) names.add(nameOf(model));
            }
        }
        Set<Class<?>> targets = new HashSet<>();
        for (String name : names) targets.add(Class.forName(name, false, null));
        return targets;
    }

    private static boolean usesWatchedMember(ClassModel model) {
        for (PoolEntry entry : model.constantPool()) {
            if (entry instanceof MemberRefEntry member
                    && WATCHED.contains(member.name().stringValue())) return true;
        }
        return false;
    }

    static byte[] rewrite(byte[] bytes) {
        ClassModel model = ClassFile.of().parse(bytes);
        String type = nameOf(model);
        prologuesOf(type).forEach(prologue -> {
            if (model.methods().stream().noneMatch(prologue.methods())) {
                throw new IllegalStateException(type + " lacks " + prologue.description());
            }
        });
        return ClassFile.of().transformClass(model, (builder, element) -> {
            if (element instanceof MethodModel method && !method.methodName().equalsString(CLASS_INIT_NAME)) {
                JdkRewriter rewriter = new JdkRewriter(type, method);
                if (rewriter.changes(method)) {
                    builder.transformMethod(method, MethodTransform.transformingCode(rewriter));
                    return;
                }
            }
            builder.with(element);
        });
    }

    private static Stream<Prologue> prologuesOf(String type) {
        return Prologue.ALL.stream().filter(prologue -> prologue.type().equals(type));
    }

    private static String nameOf(ClassModel model) {
        return model.thisClass().asInternalName().replace('/', '.');
    }

    private boolean changes(MethodModel model) {
        return model.code().stream()
                .anyMatch(code ->
                        !prologues.isEmpty() || code.elementStream().anyMatch(element -> editOf(element) != null));
    }

    @Override
    public void atStart(CodeBuilder code) {
        prologues.forEach(prologue -> prologue.code().accept(code));
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
        Consumer<CodeBuilder> edit = editOf(element);
        if (edit != null) edit.accept(code);
        else code.with(element);
    }

    /** The code that takes an instruction's place, or null if it stays. */
    private @Nullable Consumer<CodeBuilder> editOf(CodeElement element) {
        return switch (element) {
            case InvokeInstruction call when type.startsWith(CONCURRENT) || CALLERS.contains(type) -> editOf(call);
            case FieldInstruction field when readsCommonPool(field) -> code -> Bridge.call(code.with(field), "pool");
            case ReturnInstruction _
            when method.equals(INIT_NAME) && COUNTED.containsKey(type) ->
                code -> Bridge.call(code.aload(0), Objects.requireNonNull(COUNTED.get(type)))
                        .return_();
            default -> null;
        };
    }

    /** Those who ask for the common pool may keep it, so they get the JVM's, whose methods pass each call on. */
    private boolean readsCommonPool(FieldInstruction field) {
        boolean isPool = field.name().equalsString("common") || field.name().equalsString("ASYNC_POOL");
        boolean givesItOut = Set.of(
                        "commonPool", "asyncCommonPool", "defaultExecutor", "screenExecutor", "delayedExecutor")
                .contains(method);
        return field.opcode() == Opcode.GETSTATIC && isPool && !givesItOut;
    }

    private @Nullable Consumer<CodeBuilder> editOf(InvokeInstruction call) {
        String name = call.name().stringValue();
        if (type.equals(THREAD) && name.equals("start0")) {
            return code ->
                    Bridge.call(code.dup(), "startInside").ifThenElse(CodeBuilder::pop, other -> other.with(call));
        }
        if (type.equals(THREAD) && method.equals(INIT_NAME) && name.equals("isDaemon")) {
            return code -> Bridge.call(code, "passesOnDaemon");
        }
        if (call.owner().name().equalsString("jdk/internal/misc/Unsafe") && isPoolMachinery()) {
            if (name.equals("unpark"))
                return code -> Bridge.call(code, "unpark").pop();
            if (name.equals("park")) return code -> replacePark(code, call);
        }
        String hook = Replacements.of(call);
        return hook != null && replaces(hook) ? code -> Bridge.call(code, hook) : null;
    }

    private boolean isPoolMachinery() {
        return type.startsWith(CONCURRENT) && !type.startsWith(CONCURRENT + "locks.");
    }

    private static void replacePark(CodeBuilder code, InvokeInstruction park) {
        int time = code.allocateLocal(TypeKind.LONG);
        int isAbsolute = code.allocateLocal(TypeKind.INT);
        code.lstore(time).istore(isAbsolute);
        Bridge.call(code.iload(isAbsolute).lload(time), "parkInside")
                .ifThenElse(
                        CodeBuilder::pop,
                        other -> other.iload(isAbsolute).lload(time).with(park));
    }

    private boolean replaces(String hook) {
        return switch (hook) {
            case "nanoTime", "currentTimeMillis" -> true;
            case "currentThread" -> seesPlatformThreads();
            default -> !type.startsWith("java.lang.");
        };
    }

    /** Code that works on the real current thread, to park it or to own a scope, must go on seeing that one. */
    private boolean seesPlatformThreads() {
        if (type.equals(THREAD)) return method.equals(INIT_NAME);
        if (type.endsWith("$SubtaskImpl")) return true; // it checks that it runs on the thread that the factory made
        return !type.equals("java.lang.VirtualThread")
                && !type.equals(CONCURRENT + "locks.LockSupport")
                && !type.startsWith(CONCURRENT + "StructuredTaskScope");
    }
}
