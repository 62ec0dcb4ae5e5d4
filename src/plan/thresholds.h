// The constants that decide what is said of a recording, each with its source or its reason.
// `make bench PARTS=thresholds` moves each, and names the recordings that need it.
#pragma once

// The clocks. CUPTI's host and device times agree to within this, and what follows from an event
// comes within this of it.
#define CLOCK_SLACK_US 20.0
// A launch takes 2 to 10 us on the machines that were measured, so a slower call does more.
#define SLOW_CALL_US 20.0
// The device's own delays are 1 to 10 us, so a longer one is a wait.
#define LONGEST_DELAY_US 25.0
// A call that only may have loaded code is believed to from this length on, as a busy host alone
// can stretch one to a few tens of microseconds. Once the device is idle, loading takes no longer.
#define LOADING_CALL_US 200.0
// Work starts no sooner after its call, and a host function no later, as its thread may be asleep.
#define QUICKEST_CALL_US 3.0
#define LONGEST_WAKE_US 1000.0
// Between a graph's kernels, for a recording with no graph of its own. An H100 shows 0.1 to 0.6.
#define NODE_GAP_US 0.4
// A node can seem to start this long before the last one's end.
#define NODE_SLACK_US 1.0
// Page faults that are closer are part of the same wait.
#define ONE_BURST_US 200.0
// A sample says nothing of a time that is further from it.
#define NEARBY_US 2000.0
// Launches are taken to block where no more than this share of them return before their kernels
// end.
#define MOST_EARLY_RETURNS 0.05
// A copy crossed another if the other direction was busy for this share of its time.
#define CROSSED 0.25

// The recorder's cost. In five PyTorch and CuPy programs on an H200, samples found the tracer's own
// code to take 1.1 to 2.4 times the measured costs.
#define TIMES_IN_A_FRAMEWORK 1.8
// Samples come by chance, so that figure counts as much as so many of them.
#define SAMPLES_OF_PRIOR 12
// This share of any time is left, since the measured costs are means and a call can be quicker.
#define LEAST_LEFT 0.3

// Loops. Two turns are alike if this share of the larger one's launches have a twin in the other.
// Routing by data, as among experts, changes about a tenth of a turn.
#define ALIKE 0.8
// A loop, a line or a thread that holds this share of the launches stands for them all.
#define MOST_OF_THE_WORK 0.7
// A loop goes on past an unlike turn if like turns of so many times its size follow.
#define PRICE_OF_UNLIKE 2
// Where one line has this share of a loop's launches, the other lines only write a log.
#define ALL_BUT_A_LOG 0.9
// With no stacks, what an outer turn adds to the inner ones is only a log, unless it is this share
// of both the launches and their time, or the larger share of their time.
#define NOTABLE_SHARE 0.005
#define NOTABLE_TIME 0.1
// No loop is looked for in a stretch with less of the time from the first work to the last.
#define WORTH_SEARCHING 0.01
// A window that the user chose has passes only if one loop fills this share of it.
#define LOOP_OF_A_WINDOW 0.8

// Start-up. Early turns belong to it if they take this share more than the later ones,
#define SLOWER_TURNS 0.1
// setting up accounts for this share of that,
#define TO_BLAME 0.25
// and this share of the loop's turns is left.
#define LEAST_STEADY 0.25
// A loop is listed if it has this share of the longest one's time.
#define LEAST_LOOP 0.05
// A loop with less of the time after start-up is a model's layers or the like.
#define LEAST_WINDOW (1.0 / 3)
// What comes before a plain program's first loop is start-up if loading has this share of it.
#define REAL_START_UP 0.1
// This share of all the work's time does not end the set-up, if a pause of the second share
// follows.
#define SLIGHT_WORK 0.01
#define LONG_PAUSE 0.05
// So many copies in a row are a kernel's arguments, and no loop.
#define FEW_BUFFERS 16
// A tuner's turn has its candidate, and what flushes caches and checks the results.
#define FEW_KERNELS 8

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
#define FEWEST_REPEATS 3
// How far a device profile's cost of a call, and its link's speed, may be from another machine's.
#define COST_DOUBT 0.25
#define LINK_DOUBT 0.1

// The search, in shares of the time. A place or a rank's step must add this much to the others.
#define NEEDED 0.02
// A less trusted step must save so many times as much to come first.
#define PRICE_OF_DOUBT 2
// Sleeps that take this share set the loop's pace.
#define PACED 0.1
// A part of the account that is left over, and worth a remark.
#define WORTH_A_REMARK 0.15
// A kernel is slowed if it takes so many times the longest that it took alone.
#define MUCH_SLOWER 1.5
// A kernel whose blocks reach no more of the SMs has too few.
#define FEW_SMS_PERCENT 50

// Copies. A download of no more bytes is one number, such as a complex double,
#define LARGEST_NUMBER 16
// and one of no more than this is a value that the host likely looks at.
#define LARGEST_VALUE 256
// An upload of more bytes is data, and no answer to a download.
#define LARGEST_CHOICE 4096
// The link needs no longer for so many bytes than the call does.
#define LARGEST_SMALL_COPY (256 * KIB)
// configs/pipeline.ini: smaller chunks lose to their calls what they win.
#define SMALLEST_CHUNK MIB
// An upload is held up by one that is so many times as large,
#define MUCH_LARGER 8
// and is a table that a kernel can fetch as quickly where the other is so many times as large.
#define MUCH_LARGER_THAN_A_TABLE 64
// configs/blocking.ini: cudaMallocHost takes 25 ms for 64 MiB on an H100's host.
#define PINNING_GB_S 2.6
// A recording need not show how many bytes page faults moved. Pages come by faults at about a
// seventh of the link's speed (ocean_coupler).
#define PREFETCHED_SHARE 0.15F

// Launches. Fewer in a row are not worth merging.
#define FEWEST_MERGED 4
// Libraries make many calls that set up something in less time, which no user can reach.
#define COSTLY_CALL_US 5.0
// Such a call that takes so many times its function's third longest is starting CUDA or a library.
// In the whole run of tensor_chain, that is 0.11 s of the 0.15 s that those calls take.
#define FIRST_USE 10
// A priority wins an SM only when a block ends, so the large kernel needs waves.
#define FEWEST_WAVES 4
// NCCL's time is mostly latency up to about here, and it gives such a message so many blocks.
// Between two of them, so many short kernels only scale a tensor.
#define LARGEST_SMALL_MESSAGE MIB
#define MOST_CHANNELS_IF_SMALL 2
#define MOST_KERNELS_BETWEEN 2

// Graphs. One of this many nodes pays for its launch, so it need hold no further pass.
#define ENOUGH_NODES 16
// Less work of the host's stays where it is, and delays the nodes that follow it.
#define LONGEST_KEPT_US (2 * LONGEST_DISPATCH_US)
// Python on the way to a launch takes no longer, so what nothing explains of a longer gap is not
// that.
#define LONGEST_PYTHON_US (20 * LONGEST_DISPATCH_US)
// configs/launch-modes.ini builds 16 nodes in 140 to 190 us.
#define BUILDING_A_NODE_US 9.0
// A read-back steers if the next work changes after one in so many of them,
#define STEERS_ONE_IN 4
// and with more than so many of those in a pass, no graph is left to capture.
#define MOST_STEERING_STOPS 8

// The host's own work. A collection of the young objects alone takes well under a millisecond.
#define FULL_COLLECTION_US 2000.0
// To give a thread a job and wake it.
#define HAND_OVER_US 50.0
// To take a batch from a DataLoader's worker, and later to free it: recipes/loader on an H100's
// host.
#define TAKING_A_BATCH_US 1000.0F

// Ranks. One is blamed where it has this share of a place's time on the path,
#define ONE_RANKS_SHARE 0.7
// and takes so many times as long there as any other. Like hosts differ by up to 10%.
#define SLOWER_RANK 1.2
// A rank is slow if it takes this share of the window longer than the others,
#define SLOWER_BY 0.02
// and so many standard errors.
#define BEYOND_CHANCE 4.0
// Recordings that begin this share of a pass apart spoil the first.
#define STAGGERED 0.1
// A collective's ends lie this close on all its ranks, or within a quarter of its moving.
#define ENDS_TOGETHER_US 100.0
