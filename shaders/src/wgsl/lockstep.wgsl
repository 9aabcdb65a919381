// Votes and shuffles across a workgroup. Each has a barrier, so all threads must make each call.

// Only two are used. The rest keep the arrays after it aligned.
var<workgroup> votes: array<atomic<u32>, 8>;

var<private> vote_number: u32;

fn clear_votes() {
    if thread == 0u {
        atomicStore(&votes[0], 0u);
        atomicStore(&votes[1], 0u);
    }
    workgroupBarrier();
}

// Double-buffered, so one barrier is enough: a fast thread cannot overwrite a vote that a slow one has yet to read.
fn workgroup_any(holds: bool) -> bool {
    vote_number += 1u;
    if holds {
        atomicStore(&votes[vote_number % 2u], vote_number);
    }
    workgroupBarrier();
    return atomicLoad(&votes[vote_number % 2u]) == vote_number;
}

// A word for each thread, double-buffered like the votes.
var<workgroup> exchange_buffer: array<u32, 2u * THREADS>;

var<private> exchange_start: u32;

// Writes this thread's word, and waits until every thread has.
fn publish(word: u32) {
    exchange_start = THREADS - exchange_start;
    exchange_buffer[exchange_start + thread] = word;
    workgroupBarrier();
}

// The word that thread `source` last published.
fn published(source: u32) -> u32 {
    return exchange_buffer[exchange_start + source];
}

// Gives `word` as thread `source` holds it.
fn exchange(word: u32, source: u32) -> u32 {
    publish(word);
    return published(source);
}
