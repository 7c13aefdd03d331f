package dev.gosched.internal.scope;

/** A body of ours around the user's code. It lets observers tell goroutines apart by what they really run. */
public interface Wrapper {
    Object wrapped();

    /** The class of the innermost code. */
    static Class<?> originOf(Object body) {
        return body instanceof Wrapper wrapper ? originOf(wrapper.wrapped()) : body.getClass();
    }
}
