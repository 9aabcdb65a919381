//! Makes a failing test case as small and as plain as it can be.

use super::harness::{Harness, TestResult};
use super::strategy::TestCase;
use crate::diagnostic::Result;
use proptest::strategy::ValueTree;

/// The most runs that proptest's shrinking takes.
const MAX_STEPS: usize = 512;
/// Plainer values may let the sizes shrink further.
const ROUNDS: usize = 2;

pub(super) fn shrink(harness: &Harness, mut tree: impl ValueTree<Value = TestCase>) -> Result<TestCase> {
    let mut shrinker = Shrinker { harness, smallest: tree.current() };
    let mut has_failed = true;
    for _ in 0..MAX_STEPS {
        let has_moved = if has_failed { tree.simplify() } else { tree.complicate() };
        if !has_moved {
            break;
        }
        has_failed = shrinker.keep_if_failing(tree.current())?;
    }
    // Sizes that fail lie between sizes that pass, where proptest's binary search stops short.
    for _ in 0..ROUNDS {
        for group in 0..harness.size_options.len() {
            shrinker.shrink_size(group)?;
        }
        for parameter in 0..harness.parameter_count() {
            shrinker.shrink_contents(parameter)?;
        }
    }
    Ok(shrinker.smallest)
}

struct Shrinker<'a> {
    harness: &'a Harness<'a>,
    smallest: TestCase,
}

impl Shrinker<'_> {
    fn keep_if_failing(&mut self, case: TestCase) -> Result<bool> {
        let fails = matches!(self.harness.check(&case)?, TestResult::Failed);
        if fails {
            self.smallest = case;
        }
        Ok(fails)
    }

    fn shrink_size(&mut self, group: usize) -> Result<()> {
        let current = self.smallest.sizes[group];
        for &size in self.harness.size_options[group].iter().take_while(|&&size| size < current) {
            let mut case = self.smallest.clone();
            case.sizes[group] = size;
            if self.keep_if_failing(case)? {
                break;
            }
        }
        Ok(())
    }

    fn shrink_contents(&mut self, parameter: usize) -> Result<()> {
        for contents in self.smallest.contents[parameter].simpler_candidates() {
            let mut case = self.smallest.clone();
            case.contents[parameter] = contents;
            if self.keep_if_failing(case)? {
                break;
            }
        }
        Ok(())
    }
}
