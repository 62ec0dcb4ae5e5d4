// The constants that decide what is said of a recording, each with its source. Those that tell
// passes apart stand with their rules in src/explain/phases.
#pragma once

// The clocks. CUPTI's host and device times agree to within this, and what follows from an event
// comes within this of it.
#define CLOCK_SLACK_US 20.0
// A launch takes 2 to 10 us on the machines that were measured, so a slower call does more.
#define SLOW_CALL_US 20.0
// The device's own delays are 1 to 10 us, so a longer one is a wait.
#define LONGEST_DELAY_US 25.0
// A call that only may have loaded code is believed to from this length on. A busy host alone can
// stretch one to a few tens of microseconds.
#define LOADING_CALL_US 200.0

// The host. PyTorch takes 5 to 50 us from one launch to the next. Where nothing shows what a thread
// did, a gap of this length is taken for half dispatch and half its own work. The share moves
// smoothly from none at half the length to all at twice, and a saving's range covers both of those.
#define LONGEST_DISPATCH_US 100.0
// The same with no framework, where only a library such as cuBLAS lies between the calls.
#define LONGEST_LIBRARY_US 25.0
// Less work of its own, or any in a gap shorter than that, does not keep a fix from joining the
// calls on either side. An interrupt can take as long.
#define LEAST_OWN_WORK_US (LONGEST_DISPATCH_US / 2)
// A thread that was woken had been silent for longer than it takes between two launches.
#define SHORTEST_SLEEP_US LONGEST_DISPATCH_US
// In a loop that polls. usleep(100) takes about 160 us, and a longer gap may be real work.
#define LONGEST_POLL_US 200.0

// A thread that slept in a wait is back within 100 us of its work's end, so a wait that goes on for
// longer is for something else.
#define LONGEST_WAKING_US 200.0
// With this percentage of a window's launches lost, or of its time in such waits, the GPU's idle
// time cannot be believed.
#define MOST_LOST_LAUNCHES 5.0
#define MOST_UNEXPLAINED_WAITING 25.0
// Past this percentage of error in the replay, nor can the savings.
#define MOST_REPLAY_ERROR 10.0

// Findings. Two runs of one program differ by up to 5%, so a smaller saving could not be checked.
#define RUN_TO_RUN 0.05
#define WORTH_NAMING RUN_TO_RUN
// A clock that counts microseconds cannot show less.
#define LEAST_SAVING_US 10.0
// What happens less often is not worth a change of code.
enum { FEWEST_REPEATS = 3 };
// How far a device profile's cost of a call, and its link's speed, may be from another machine's.
#define COST_DOUBT 0.25
#define LINK_DOUBT 0.1

// Ranks. One is blamed where it has this share of a place's time on the path,
#define ONE_RANKS_SHARE 0.7
// and takes so many times as long there as any other. Like hosts differ by up to 10%.
#define SLOWER_RANK 1.2
