// How the threads of a workgroup act as one. All of them must make each call.

// Only two are used. The rest keep the arrays after it aligned.
var<workgroup> votes: array<atomic<u32>, 8>;

var<private> ballot_number: u32;

fn clear_votes() {
    if thread == 0u {
        atomicStore(&votes[0], 0u);
        atomicStore(&votes[1], 0u);
    }
    workgroupBarrier();
}

// Two boxes take turns, so that a quick thread cannot spoil the one that a slow thread has yet to read.
fn workgroup_any(holds: bool) -> bool {
    ballot_number += 1u;
    if holds {
        atomicStore(&votes[ballot_number % 2u], ballot_number);
    }
    workgroupBarrier();
    return atomicLoad(&votes[ballot_number % 2u]) == ballot_number;
}

// A word for each thread, twice over: the halves take turns.
var<workgroup> board: array<u32, 2u * THREADS>;

var<private> board_start: u32;

fn publish(word: u32) {
    board_start = THREADS - board_start;
    board[board_start + thread] = word;
    workgroupBarrier();
}

fn published(source: u32) -> u32 {
    return board[board_start + source];
}

// Gives `word` as thread `source` holds it.
fn exchange(word: u32, source: u32) -> u32 {
    publish(word);
    return published(source);
}
