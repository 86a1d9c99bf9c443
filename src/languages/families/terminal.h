/* Included ahead of each C or C++ source where prompts are ignored. The C library holds a prompt back
   when the output is a pipe, and this makes it buffer as on a terminal: by lines, and flushed before
   each read. It includes no header, so that it changes nothing that the source itself sees. */
#pragma GCC system_header
#ifndef __ASSEMBLER__
extern void *judge_stdin_ __asm__("stdin");
extern void *judge_stdout_ __asm__("stdout");
extern int judge_setvbuf_(void *, char *, int, __SIZE_TYPE__) __asm__("setvbuf");

__attribute__((constructor(101))) static void judge_buffer_by_line_(void) {
    const int by_line = 1;
    judge_setvbuf_(judge_stdin_, (char *)0, by_line, 0);
    judge_setvbuf_(judge_stdout_, (char *)0, by_line, 0);
}
#endif
