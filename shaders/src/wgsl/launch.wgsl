// A thread's ids, and the log through which it reports to the host.

struct Dispatch { first_workgroup: u32, zero: u32, is_dry_run: u32 }

@group(0) @binding(0) var<uniform> dispatch: Dispatch;

// The thread's number in its workgroup, and the workgroup's in the grid, with x fastest.
var<private> thread: u32;

var<private> group: u32;

// The workgroup's number in this dispatch, which picks its share of scratch memory.
var<private> slot: u32;

// A zero that is opaque to the shader compiler, which so cannot fold what it is added to.
var<private> zero: u32;

// Voids the run. The host reports the error that has this number.
fn report_error(error: u32) {
    atomicMax(&host_log[1], error);
}

// Whether the subgroups have the `assumed` size. The host is told if not, or if their lanes are out of order.
fn check_subgroups(assumed: u32, size: u32, lane: u32) -> bool {
    if size != assumed {
        atomicMax(&host_log[3], size);
    } else if lane != thread % assumed {
        atomicMax(&host_log[3], 0xFFFFFFFFu);
    }
    return size == assumed;
}

fn count_finished_workgroup() {
    if thread == 0u {
        atomicAdd(&host_log[2], 1u);
    }
}

// Some drivers end every loop once a thread has run too many iterations.
fn loops_still_run() -> bool {
    var iterations = 0u;
    while iterations < zero + 2u {
        iterations += 1u;
    }
    return iterations == 2u;
}

// Bounds a spin loop: whether it may go on. It reports `error` after 2^20 iterations, and stops after any error.
fn is_patient(iterations: u32, error: u32) -> bool {
    if iterations % 1024u != 0u {
        return true;
    }
    if iterations >= 1048576u {
        report_error(error);
    }
    return atomicLoad(&host_log[1]) == 0u;
}

// Counts the prints and assertions that the workgroup has come to.
var<private> log_step: u32;

// Opens a record with room for `words` of arguments, and gives where those go.
fn open_record(site: u32, words: u32) -> u32 {
    let size = arrayLength(&host_log);
    // Once the log is full its count is left alone, so that it cannot wrap.
    if atomicLoad(&host_log[0]) > size {
        return size;
    }
    let at = 4u + atomicAdd(&host_log[0], 4u + words);
    record(at, site, group);
    record(at + 2u, log_step, thread);
    return at + 4u;
}

fn record(at: u32, first: u32, second: u32) {
    if at + 1u < arrayLength(&host_log) {
        atomicStore(&host_log[at], first);
        atomicStore(&host_log[at + 1u], second);
    }
}
