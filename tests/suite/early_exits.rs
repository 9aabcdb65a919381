//! A chain of early exits is long, not deep: it runs at any length, and each lane still takes its own path.

use proptest::prelude::*;
use proptest::sample::Index;
use warpcheck::{Engine, Kernel, Launch, Limits, Run, Settings, Source, stack_size};

const LANES: u32 = 48;

/// One link of the chain. It updates the lane's state, which then decides whether the lane leaves.
#[derive(Clone, Copy, Debug)]
struct Step {
    /// The step, up to this one, whose incoming state and whose constant it adds in.
    reads: usize,
    work: Work,
    exit: Exit,
    /// Whether the exit is the branch's first successor.
    exit_first: bool,
}

#[derive(Clone, Copy, Debug)]
enum Work {
    Plain,
    /// It adds 5 in a loop, until the state is a multiple of 4.
    Loop,
    /// It keeps its state in a buffer of its own, which the steps that read it load from.
    Buffer,
}

#[derive(Clone, Copy, Debug)]
enum Exit {
    /// To the block at the end, which all steps share.
    Shared,
    /// Through a block of its own, which doubles the state.
    Own,
    /// As for `if (a || b)`: through a block of its own that has two predecessors.
    Either,
}

fn expected(steps: &[Step], modulus: u32, lane: u32) -> u32 {
    let mut incoming = Vec::new();
    let mut state = lane;
    for step in steps {
        incoming.push(state);
        state = state.wrapping_mul(31).wrapping_add(incoming[step.reads]).wrapping_add(step.reads as u32);
        if let Work::Loop = step.work {
            while !state.is_multiple_of(4) {
                state = state.wrapping_add(5);
            }
        }
        match (step.exit, state % modulus) {
            (Exit::Shared, 1) => return state,
            (Exit::Own, 1) | (Exit::Either, 1 | 2) => return state.wrapping_mul(2),
            _ => {}
        }
    }
    state
}

/// The step numbered `n` takes `%state{n}` and defines the next.
fn step_text(steps: &[Step], n: usize, dialect: &str) -> String {
    let Step { reads, work, exit, exit_first } = steps[n];
    let next = n + 1;
    let mut text = format!("^step{n}:\n%number{n} = arith.constant {n} : i32\n");
    if let Work::Buffer = work {
        text += &format!(
            "%buffer{n} = memref.alloca() : memref<i32>
             memref.store %state{n}, %buffer{n}[] : memref<i32>\n"
        );
    }
    text += &match steps[reads].work {
        Work::Buffer => format!("%read{n} = memref.load %buffer{reads}[] : memref<i32>\n"),
        _ => format!("%read{n} = arith.addi %state{reads}, %c0 : i32\n"),
    };
    text += &format!(
        "%scaled{n} = arith.muli %state{n}, %c31 : i32
         %mixed{n} = arith.addi %scaled{n}, %read{n} : i32\n"
    );
    text += &match work {
        Work::Loop => format!(
            "%start{n} = arith.addi %mixed{n}, %number{reads} : i32
             {dialect}.br ^loop{n}(%start{n} : i32)
           ^loop{n}(%state{next}: i32):
             %low{n} = arith.remui %state{next}, %c4 : i32
             %again{n} = arith.cmpi ne, %low{n}, %c0 : i32
             %bumped{n} = arith.addi %state{next}, %c5 : i32
             {dialect}.cond_br %again{n}, ^loop{n}(%bumped{n} : i32), ^after{n}
           ^after{n}:\n"
        ),
        _ => format!("%state{next} = arith.addi %mixed{n}, %number{reads} : i32\n"),
    };
    text += &format!("%key{n} = arith.remui %state{next}, %modulus : i32\n");

    let leave_if = |key: u32, exit: &str, stay: &str| {
        let predicate = if exit_first { "eq" } else { "ne" };
        let successors = if exit_first { format!("{exit}, {stay}") } else { format!("{stay}, {exit}") };
        format!(
            "%test{n}_{key} = arith.cmpi {predicate}, %key{n}, %c{key} : i32
             {dialect}.cond_br %test{n}_{key}, {successors}\n"
        )
    };
    let stay = format!("^step{next}");
    let own = format!("^exit{n}");
    match exit {
        Exit::Shared => return text + &leave_if(1, &format!("^end(%state{next} : i32)"), &stay),
        Exit::Own => text += &leave_if(1, &own, &stay),
        Exit::Either => {
            text += &leave_if(1, &own, &format!("^second{n}"));
            text += &format!("^second{n}:\n");
            text += &leave_if(2, &own, &stay);
        }
    }
    text + &format!(
        "{own}:
           %doubled{n} = arith.muli %state{next}, %c2 : i32
           {dialect}.br ^end(%doubled{n} : i32)\n"
    )
}

/// The barrier at the end has a finding unless all lanes reconverge there.
fn kernel_text(steps: &[Step], modulus: u32, dialect: &str) -> String {
    let constants = [0, 1, 2, 4, 5, 31].map(|c| format!("%c{c} = arith.constant {c} : i32\n")).concat();
    let chain: String = (0..steps.len()).map(|n| step_text(steps, n, dialect)).collect();
    let last = steps.len();
    format!(
        "func.func @chain(%out: memref<{LANES}xi32>) {{
           {constants}
           %modulus = arith.constant {modulus} : i32
           %t = gpu.thread_id x
           %state0 = arith.index_cast %t : index to i32
           {dialect}.br ^step0
         {chain}
         ^step{last}:
           {dialect}.br ^end(%state{last} : i32)
         ^end(%result: i32):
           gpu.barrier
           memref.store %result, %out[%t] : memref<{LANES}xi32>
           return
         }}"
    )
}

/// Runs the chain on a thread that has only the stack that the limit on nesting calls for.
fn check(steps: Vec<Step>, modulus: u32, dialect: &'static str, nesting: usize) {
    let run = move || {
        let source = Source::new("chain", kernel_text(&steps, modulus, dialect));
        let launch = Launch { block: Some([LANES, 1, 1]), ..Launch::default() };
        let kernel = Kernel::within(source, &launch, Limits { nesting, ..Limits::default() }).unwrap();
        let execution = Engine::new(Settings::default()).run(&kernel, &Run::default()).unwrap();
        assert!(execution.findings.is_empty(), "{:?}", execution.findings);
        for lane in 0..LANES {
            let actual = execution.outputs[0].array.bits(lane as usize);
            assert_eq!(actual, u64::from(expected(&steps, modulus, lane)), "lane {lane}");
        }
    };
    std::thread::Builder::new().stack_size(stack_size(nesting)).spawn(run).unwrap().join().unwrap();
}

fn uniform_chain(length: usize, exit: Exit, exit_first: bool) -> Vec<Step> {
    (0..length).map(|n| Step { reads: n / 2, work: Work::Plain, exit, exit_first }).collect()
}

#[test]
fn hundreds_of_exits_run_under_the_default_limit() {
    for exit in [Exit::Shared, Exit::Own, Exit::Either] {
        for exit_first in [false, true] {
            check(uniform_chain(200, exit, exit_first), 199, "cf", Limits::default().nesting);
        }
    }
}

#[test]
fn ten_thousand_exits_fit_the_stack() {
    check(uniform_chain(10_000, Exit::Own, false), 9973, "llvm", Limits::default().nesting);
}

fn chains() -> impl Strategy<Value = Vec<Step>> {
    let work = prop_oneof![4 => Just(Work::Plain), 1 => Just(Work::Loop)];
    let exit = prop_oneof![Just(Exit::Shared), Just(Exit::Own), Just(Exit::Either)];
    let steps = prop::collection::vec((any::<Index>(), work, exit, any::<bool>()), 1..40);
    (steps, any::<[Index; 2]>()).prop_map(|(choices, buffers)| {
        let mut steps = Vec::new();
        for (n, (reads, work, exit, exit_first)) in choices.into_iter().enumerate() {
            steps.push(Step { reads: reads.index(n + 1), work, exit, exit_first });
        }
        for buffer in buffers {
            buffer.get_mut(&mut steps).work = Work::Buffer;
        }
        steps
    })
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    /// A low limit makes flattening start within a few steps.
    #[test]
    fn lanes_leave_where_their_state_says(steps in chains()) {
        check(steps, 23, "cf", 14);
    }
}
