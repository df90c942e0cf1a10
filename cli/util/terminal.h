/* Colour and the progress bar, each only on a terminal. */
#ifndef GPUFAST_TERMINAL_H
#define GPUFAST_TERMINAL_H

enum style { BOLD = 1, RED = 31, GREEN, YELLOW, BLUE, MAGENTA, CYAN };

/* For stdout. */
const char *styled(enum style style, const char *text);

void progress_start(int steps);
void progress_step(const char *label);
void progress_end(void);

#endif
