//! Describes a step in a line, for those who work on the planner.

use super::{Action, Plan, Reg, Site, Step};
use warpcheck_ir::Expr;

impl Plan {
    pub fn describe(&self, step: &Step) -> String {
        let numbers = |regs: &[Reg]| regs.iter().map(|reg| reg.0).collect::<Vec<_>>();
        format!("{} {:?} <- {:?}", self.name_of(step), numbers(&step.outs), numbers(&step.ins))
    }

    fn name_of(&self, step: &Step) -> String {
        if let Some(site) = step.action.site() {
            return name_of_site(&self.sites[site]);
        }
        let computed = step.source.map(name_of_expr).unwrap_or_default();
        match &step.action {
            Action::Lanewise(_) | Action::Select => format!("lanewise {computed}"),
            Action::LaneByLane(_) => format!("lane by lane {computed}"),
            Action::Linear { .. } | Action::Scalar(_) => format!("scalar {computed}"),
            Action::Guard(_) => format!("guard {computed}"),
            Action::Copy(class) => format!("copy {class:?}"),
            Action::Blend(class) => format!("blend {class:?}"),
            Action::Jump(target) | Action::JumpUnless(target) => format!("jump to {target}"),
            Action::Repeat { head, kind, .. } => format!("repeat {kind:?} from {head}"),
            Action::If { otherwise, .. } => format!("if, or else {otherwise}"),
            Action::Else => "else".into(),
            Action::Join => "join".into(),
            Action::Activate(_) => "activate".into(),
            Action::Enter { .. } => "enter".into(),
            Action::Leave { .. } => "leave".into(),
            Action::Compact { .. } => "compact".into(),
            Action::Wait(_) => "wait".into(),
            Action::AssumeNone => "assume".into(),
            Action::Use { .. } => "use".into(),
            Action::Tiles(_) => "matrix product".into(),
            action if action.is_pure() => "across lanes".into(),
            _ => "effect".into(),
        }
    }
}

fn name_of_site(site: &Site) -> String {
    let addresses = match &site.shape {
        _ if site.uniform => "one address".into(),
        Some(shape) => format!("a shape of {} moves", shape.route.instructions()),
        None => "computed addresses".into(),
    };
    let space = site.buffer.map_or("any".into(), |(_, space)| format!("{space:?}"));
    format!("{} {} bytes of {space} at {addresses}", site.kind.verb(), site.bytes)
}

fn name_of_expr(expr: Expr) -> String {
    match expr {
        Expr::Unary(op, _) => format!("{op:?}"),
        Expr::Binary(op, ..) => format!("{op:?}"),
        Expr::Compare(op, ..) => format!("{op:?}"),
        Expr::Convert(op, _) => format!("{op:?}"),
        Expr::Fma(..) => "Fma".into(),
        Expr::Select(..) => "Select".into(),
        _ => "Bits".into(),
    }
}
