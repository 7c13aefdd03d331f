package servlet;

import dev.gosched.CpuGroup;
import dev.gosched.GoException;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Gives each tenant an equal share of the CPU, however many requests it sends, and keeps health checks ahead of them all.
 * The server must run requests on virtual threads, under the agent.
 */
@NullMarked
public final class TenantFilter implements Filter {
    private final CpuGroup health = CpuGroup.named("health").setWeight(1_000);
    private final CpuGroup strangers = CpuGroup.named("strangers");
    private final Map<String, CpuGroup> tenants = new HashMap<>();
    private final Function<HttpServletRequest, @Nullable String> tenantOf;

    /**
     * A group lasts as long as the process, so no request may make one. Those of unknown tenants share a single group.
     *
     * @param tenantOf should use what the server has authenticated, such as {@code HttpServletRequest::getRemoteUser}
     */
    public TenantFilter(Set<String> names, Function<HttpServletRequest, @Nullable String> tenantOf) {
        names.forEach(name -> tenants.put(name, CpuGroup.named("tenant-" + name)));
        this.tenantOf = tenantOf;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try {
            groupOf((HttpServletRequest) request).run(() -> chain.doFilter(request, response));
        } catch (GoException wrapper) {
            if (wrapper.getCause() instanceof IOException failure) throw failure;
            if (wrapper.getCause() instanceof ServletException failure) throw failure;
            throw wrapper;
        }
    }

    private CpuGroup groupOf(HttpServletRequest request) {
        if (request.getRequestURI().equals(request.getContextPath() + "/health")) return health;
        return tenants.getOrDefault(tenantOf.apply(request), strangers);
    }
}
