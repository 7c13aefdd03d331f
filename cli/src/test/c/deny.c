// deny kill|eperm GROUP PROGRAM ARGUMENT...
// Runs a program under a filter on a group of system calls, as systemd's SystemCallFilter=~GROUP does.
// The group "unlisted" is every call that is not in listed.h, which the test makes from system-service.txt.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    const char *group;
    unsigned number;
} CALLS[] = {
    {"membarrier", SYS_membarrier},
    {"epoll_pwait2", SYS_epoll_pwait2},
    {"epoll", SYS_epoll_create1},
    {"epoll", SYS_epoll_ctl},
    {"epoll", SYS_epoll_pwait},
    {"epoll", SYS_epoll_pwait2},
#ifdef SYS_epoll_wait
    {"epoll", SYS_epoll_create},
    {"epoll", SYS_epoll_wait},
#endif
};

static const unsigned LISTED[] = {
#include "listed.h"
};

enum { CALL_COUNT = sizeof CALLS / sizeof CALLS[0], LISTED_COUNT = sizeof LISTED / sizeof LISTED[0] };

int main(int count, char **arguments) {
    if (count < 4) return 2;
    unsigned refusal = strcmp(arguments[1], "kill") == 0 ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM;

    struct sock_filter code[2 * (CALL_COUNT + LISTED_COUNT) + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    struct sock_fprog filter = {1, code};
    for (int i = 0; i < CALL_COUNT; i++) {
        if (strcmp(CALLS[i].group, arguments[2]) != 0) continue;
        code[filter.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALLS[i].number, 0, 1);
        code[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, refusal);
    }
    int allowsList = strcmp(arguments[2], "unlisted") == 0;
    for (int i = 0; allowsList && i < LISTED_COUNT; i++) {
        code[filter.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, LISTED[i], 0, 1);
        code[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    }
    if (filter.len == 1) {
        fprintf(stderr, "deny: there is no group %s\n", arguments[2]);
        return 2;
    }
    code[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, allowsList ? refusal : SECCOMP_RET_ALLOW);

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execv(arguments[3], arguments + 3);
    perror("deny");
    return 1;
}
