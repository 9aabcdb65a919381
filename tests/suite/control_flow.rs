//! Each lane takes the same path through a structured graph of blocks as it would through the graph itself.

use proptest::prelude::*;
use proptest::sample::Index;
use std::fmt::Write;
use warpcheck::{Engine, Kernel, Launch, Run, Settings, SimOptions, Source};

const LANES: u32 = 24;
/// Each block burns one, and a lane that has none left goes back no more.
const FUEL: u32 = 20;

/// A block mixes its state with that of a block that dominates it, and then picks one of three edges by the result.
#[derive(Debug)]
struct Block {
    mixes_with: usize,
    /// Only the first may go back. The block after the last is the end.
    edges: [usize; 3],
}

fn graphs() -> impl Strategy<Value = Vec<Block>> {
    prop::collection::vec((any::<[Index; 3]>(), any::<[bool; 2]>()), 1..10).prop_map(|choices| {
        let count = choices.len();
        let mut dominators: Vec<Vec<usize>> = vec![(0..count).collect(); count + 1];
        dominators[0].clear();
        let block = |(at, ([mix, first, third], [goes_back, is_plain])): (usize, ([Index; 3], [bool; 2]))| {
            let mine: Vec<_> = dominators[at].iter().copied().filter(|&other| other < at).chain([at]).collect();
            let forward = |pick: Index| at + 1 + pick.index(count - at);
            let first = if goes_back { *first.get(&mine) } else { forward(first) };
            // Every block can be reached from the one before it.
            let edges = [first, at + 1, if is_plain { at + 1 } else { forward(third) }];
            for &to in edges.iter().filter(|&&to| to > at) {
                dominators[to].retain(|other| mine.contains(other));
            }
            Block { mixes_with: *mix.get(&mine), edges }
        };
        choices.into_iter().enumerate().map(block).collect()
    })
}

fn follow(graph: &[Block], lane: u32) -> u32 {
    let (mut at, mut state, mut burnt, mut states) = (0, lane, 0, vec![0; graph.len()]);
    while let Some(block) = graph.get(at) {
        states[at] = state;
        state = state.wrapping_mul(31).wrapping_add(states[block.mixes_with]).wrapping_add(at as u32);
        burnt += 1;
        at = block.edges[if burnt < FUEL { state as usize % 3 } else { 1 }];
    }
    state
}

/// The barrier at the end has a finding unless all lanes reconverge there.
fn kernel(graph: &[Block]) -> String {
    let mut text = format!(
        "func.func @walk(%out: memref<{LANES}xi32>) {{
          %t = gpu.thread_id x
          %lane = arith.index_cast %t : index to i32
          %zero = arith.constant 0 : i32
          %one = arith.constant 1 : i32
          %three = arith.constant 3 : i32
          %factor = arith.constant 31 : i32
          %fuel = arith.constant {FUEL} : i32
          cf.br ^b0(%lane, %zero : i32, i32)
        ^b{}(%state: i32, %burnt: i32):
          gpu.barrier
          memref.store %state, %out[%t] : memref<{LANES}xi32>
          return\n",
        graph.len()
    );
    for (n, Block { mixes_with, edges }) in graph.iter().enumerate() {
        let [first, second, third] = edges.map(|to| format!("^b{to}(%next{n}, %more{n} : i32, i32)"));
        let jump = if second == third {
            format!("%is{n} = arith.cmpi eq, %way{n}, %zero : i32\n cf.cond_br %is{n}, {first}, {second}")
        } else {
            format!("cf.switch %way{n} : i32, [default: {third}, 0: {first}, 1: {second}]")
        };
        let block = writeln!(
            text,
            "^b{n}(%state{n}: i32, %burnt{n}: i32):
              %number{n} = arith.constant {n} : i32
              %scaled{n} = arith.muli %state{n}, %factor : i32
              %mixed{n} = arith.addi %scaled{n}, %state{mixes_with} : i32
              %next{n} = arith.addi %mixed{n}, %number{n} : i32
              %more{n} = arith.addi %burnt{n}, %one : i32
              %free{n} = arith.cmpi ult, %more{n}, %fuel : i32
              %pick{n} = arith.remui %next{n}, %three : i32
              %way{n} = arith.select %free{n}, %pick{n}, %one : i32
              {jump}"
        );
        block.unwrap();
    }
    text + "}"
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn lanes_follow_the_graph_and_meet_at_its_end(graph in graphs()) {
        let launch = Launch { block: Some([LANES, 1, 1]), ..Launch::default() };
        let kernel = Kernel::new(Source::new("walk", kernel(&graph)), &launch).unwrap();
        let sim = SimOptions { timeout: Some(std::time::Duration::from_secs(60)), ..SimOptions::default() };
let execution = Engine::new(Settings { sim, ..Settings::default() }).run(&kernel, &Run::default()).unwrap();
        prop_assert!(execution.findings.is_empty());
        for lane in 0..LANES {
            prop_assert_eq!(execution.outputs[0].array.bits(lane as usize), u64::from(follow(&graph, lane)));
        }
    }
}
