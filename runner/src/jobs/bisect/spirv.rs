//! What the text of a dump says about the device that SPIR-V is compiled for.

use super::assemble::needed_aliases;
use super::symbols::Definition;

/// The subgroup size of the device, for a kernel that states none in any of its `bodies`.
///
/// The modules that name the device are in only some dumps, and in none of the programs that are made from those.
pub(super) fn device_subgroup_size(bodies: &[Definition]) -> Option<u32> {
    if bodies.iter().any(|body| stated_size(body.text()).is_some()) {
        return None;
    }
    let texts = bodies.iter().flat_map(|&body| enclosing_texts(body));
    let mut targets = texts.filter(|text| text.contains("spirv"));
    targets.find_map(|text| number_after(text, "subgroup_size_choices = [").or_else(|| stated_size(text)))
}

/// `min_subgroup_size` and `max_subgroup_size` do not count.
fn stated_size(text: &str) -> Option<u32> {
    number_after(text, " subgroup_size = ").or_else(|| number_after(text, "<subgroup_size = "))
}

fn number_after(text: &str, prefix: &str) -> Option<u32> {
    let (_, rest) = text.split_once(prefix)?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The first and last lines of the containers around a function, innermost first, with the aliases that they use.
fn enclosing_texts<'a>(function: Definition<'a>) -> Vec<&'a str> {
    let dump = function.dump;
    let mut ranges = Vec::new();
    for container in function.enclosing().rev() {
        ranges.extend([container.header.clone(), container.footer.clone()]);
        ranges.extend(needed_aliases(dump, &container.header));
    }
    ranges.iter().map(|range| dump.text(range)).collect()
}
