// Where a thread stands, and how it talks to the host.

struct Dispatch { first_workgroup: u32, zero: u32 }

@group(0) @binding(0) var<uniform> dispatch: Dispatch;

// The thread's number in its workgroup, and the workgroup's in the grid, with x fastest.
var<private> thread: u32;

var<private> group: u32;

// The workgroup's number in this dispatch, which picks its share of scratch memory.
var<private> slot: u32;

// A zero that the shader compiler cannot see through.
var<private> zero: u32;

// Tells the host not to trust this run.
fn give_up(reason: u32) {
    atomicMax(&host_log[1], reason);
}

// Some drivers end every loop once a thread has run too many turns.
fn loops_still_turn() -> bool {
    var turns = 0u;
    while turns < zero + 2u {
        turns += 1u;
    }
    return turns == 2u;
}

// Whether a loop that may be waiting for another thread should take one more turn.
fn is_patient(turns: u32, reason: u32) -> bool {
    if turns % 1024u != 0u {
        return true;
    }
    if turns >= 1048576u {
        give_up(reason);
    }
    return atomicLoad(&host_log[1]) == 0u;
}

// Counts the prints and assertions that the workgroup has come to.
var<private> log_step: u32;

// Opens a record with room for `words` of arguments, and gives where those go.
fn open_record(site: u32, words: u32) -> u32 {
    let size = arrayLength(&host_log);
    // Once the log is full its count stands still, so that it cannot wrap.
    if atomicLoad(&host_log[0]) > size {
        return size;
    }
    let at = 2u + atomicAdd(&host_log[0], 4u + words);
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
