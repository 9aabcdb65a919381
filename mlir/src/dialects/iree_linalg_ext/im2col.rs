//! `im2col`, which lays a convolution's windows out as the rows of a matrix.

use crate::dialects::linalg::set_output_to_view;
use crate::dialects::prelude::*;

/// Older versions have `m_offset`, `m_strides`, `k_offset` and `k_strides` in the four groups after the kernel's size.
pub const OPERANDS: &str = "input output kernel* offsets* sizes* low* high* output_low* output_high* padding?";

pub fn parse(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        "strides = $strides dilations = $dilations kernel_size = mixed($kernel,static_kernel_size) \
         { m_offset = mixed($offsets,static_m_offset) { * mixed($sizes,static_m_strides) }? \
           k_offset = mixed($low,static_k_offset) { * mixed($high,static_k_strides) }? \
         | offsets = mixed($offsets,static_offsets) }",
    )?;
    if p.eat("output_sizes") {
        p.expect("=")?;
        let (operands, sizes): (Vec<_>, Vec<_>) = p.list("[]", Parser::mixed_list)?.into_iter().unzip();
        state.add("sizes", operands.concat());
        state.set("static_output_sizes", Attr::Array(sizes.into_iter().map(Attr::of_ints).collect()));
    }
    p.format(
        state,
        "batch_pos = $batch_pos m_pos = $m_pos k_pos = $k_pos \
         { input_k_perm = $input_k_perm }? { output_perm = $output_perm }? \
         { input_pad_low = mixed($low,static_input_pad_low) input_pad_high = mixed($high,static_input_pad_high) }? \
         { output_pad_low = mixed($output_low,static_output_pad_low) \
           output_pad_high = mixed($output_high,static_output_pad_high) }? \
         { pad_value ( $padding : type($padding) ) }? \
         ins ( $input : type($input) ) outs ( $output : type($output) ) { -> types(result) }?",
    )
}

/// Consecutive dimensions of the output, which come in the order batch, M, K. Their index, plus `offsets`, is linearized
/// by `strides` and then delinearized by `basis`.
struct DimGroup {
    offsets: Values,
    strides: Values,
    basis: Values,
}

/// Where a convolution's windows lie in its input.
struct Windows {
    /// The input's dimensions for the batch, for the windows, and for all but the batch in the order of K's coordinates.
    batch: Vec<usize>,
    spatial: Vec<usize>,
    reduced: Vec<usize>,
    kernel: Values,
    strides: Vec<i64>,
    dilations: Vec<i64>,
}

/// The attribute `name`, a permutation of `count` things that is the identity by default.
fn permutation(op: &Operation, name: &str, count: usize) -> Result<Vec<usize>> {
    let order = if op.attr(name).is_some() { op.dimensions(name, count)? } else { (0..count).collect() };
    op.require(order.len() == count, "has a permutation of the wrong length")?;
    Ok(order)
}

impl Windows {
    fn of(cx: &mut Lowering, op: &Operation, rank: usize) -> Result<Windows> {
        let batch = op.dimensions("batch_pos", rank)?;
        let spatial = op.dimensions("m_pos", rank)?;
        let others: Vec<usize> = (0..rank).filter(|dim| !batch.contains(dim)).collect();
        let reduced = permutation(op, "input_k_perm", others.len())?.into_iter().map(|i| others[i]).collect();
        let kernel = mixed_indices(cx, op, "kernel", "static_kernel_size")?;
        let strides = op.ints("strides")?;
        let windows = Windows { batch, spatial, reduced, kernel, strides, dilations: op.ints("dilations")? };
        let lengths = [windows.kernel.len(), windows.strides.len(), windows.dilations.len()];
        op.require(lengths == [windows.spatial.len(); 3], "needs a size, a stride and a dilation for each window")?;
        Ok(windows)
    }

    /// The index in the input of the element with these coordinates of the batch, of M and of K.
    fn locate(&self, cx: &mut Lowering, coordinates: &[Value]) -> Values {
        let (batch, rest) = coordinates.split_at(self.batch.len());
        let (window_positions, within) = rest.split_at(self.spatial.len());
        let mut index = Values::from_elem(cx.b.index(0), self.batch.len() + self.reduced.len());
        for (&dim, &coordinate) in self.batch.iter().zip(batch).chain(self.reduced.iter().zip(within)) {
            index[dim] = coordinate;
        }
        for (i, &dim) in self.spatial.iter().enumerate() {
            let steps = [self.strides[i], self.dilations[i]].map(|step| cx.b.index(step));
            index[dim] = indexing::dot(&mut cx.b, &[window_positions[i], index[dim]], &steps);
        }
        index
    }

    /// The groups of an op that states flat offsets, and leaves their bases to be inferred.
    fn inferred_groups(&self, cx: &mut Lowering, op: &Operation, input: &[Value]) -> Result<Vec<DimGroup>> {
        let zero = cx.b.index(0);
        let one = cx.b.index(1);
        let window_positions = |(i, &dim): (usize, &usize)| {
            let gaps = cx.b.with_constant(Binary::Sub, self.kernel[i], 1);
            let span = cx.b.with_constant(Binary::Mul, gaps, self.dilations[i]);
            let room = cx.b.sub(input[dim], span);
            let stride = cx.b.index(self.strides[i]);
            indexing::ceil_div(&mut cx.b, room, stride)
        };
        let window_positions = self.spatial.iter().enumerate().map(window_positions).collect();
        let within =
            |dim: &usize| self.spatial.iter().position(|other| other == dim).map_or(input[*dim], |i| self.kernel[i]);
        let single = |value| Values::from_elem(value, 1);
        let batch = |&dim: &usize| DimGroup { offsets: single(zero), strides: single(one), basis: single(input[dim]) };
        let mut groups: Vec<DimGroup> = self.batch.iter().map(batch).collect();
        groups.push(DimGroup::flat(cx, op, 'm', ["offsets", "sizes"], window_positions)?);
        groups.push(DimGroup::flat(cx, op, 'k', ["low", "high"], self.reduced.iter().map(within).collect())?);
        Ok(groups)
    }
}

impl DimGroup {
    /// Reads the offsets and the strides for M or K, whose dynamic entries are in these groups of operands.
    fn flat(
        cx: &mut Lowering,
        op: &Operation,
        axis: char,
        [offsets, strides]: [&str; 2],
        basis: Values,
    ) -> Result<DimGroup> {
        let offsets = mixed_indices(cx, op, offsets, &format!("static_{axis}_offset"))?;
        let static_strides = format!("static_{axis}_strides");
        let strides = match op.attr(&static_strides) {
            Some(_) => mixed_indices(cx, op, strides, &static_strides)?,
            None => Values::from_elem(cx.b.index(1), 1),
        };
        op.require(offsets.len() == strides.len(), "needs a stride for each offset")?;
        Ok(DimGroup { offsets, strides, basis })
    }
}

/// A group for each dimension of the output.
fn stated_groups(cx: &mut Lowering, op: &Operation) -> Result<Vec<DimGroup>> {
    let bases: Vec<Vec<i64>> =
        op.required_attr("static_output_sizes", |attr| attr.array()?.iter().map(Attr::ints).collect())?;
    let offsets = mixed_indices(cx, op, "offsets", "static_offsets")?;
    let one = cx.b.index(1);
    op.require(offsets.len() == bases.len(), "needs an offset and sizes for each dimension")?;
    let dynamic_sizes = cx.operands(op).indices("sizes")?;
    let mut sizes = indexing::mixed_list(&mut cx.b, &bases.concat(), &dynamic_sizes)?.into_iter();
    let group = |(offset, basis): (Value, Vec<i64>)| DimGroup {
        offsets: Values::from_elem(offset, 1),
        strides: Values::from_elem(one, 1),
        basis: sizes.by_ref().take(basis.len()).collect(),
    };
    Ok(offsets.into_iter().zip(bases).map(group).collect())
}

/// An amount of padding for each of `rank` dimensions.
fn padding(cx: &mut Lowering, op: &Operation, group: &str, name: &str, rank: usize) -> Result<Values> {
    if op.optional_attr(name, Attr::ints)?.is_none_or(|amounts| amounts.is_empty()) {
        return Ok(Values::from_elem(cx.b.index(0), rank));
    }
    let amounts = mixed_indices(cx, op, group, name)?;
    op.require(amounts.len() == rank, "needs a padding for each dimension")?;
    Ok(amounts)
}

pub fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let input = arrays::operand(cx, op, "input")?;
    let sizes = arrays::operand(cx, op, "output")?.sizes;
    let windows = Windows::of(cx, op, input.rank())?;
    let order = permutation(op, "output_perm", sizes.len())?;
    let groups = match op.attr("static_output_sizes") {
        Some(_) => stated_groups(cx, op)?,
        None => windows.inferred_groups(cx, op, &input.sizes)?,
    };
    let dims: usize = groups.iter().map(|group| group.offsets.len()).sum();
    let coordinates: usize = groups.iter().map(|group| group.basis.len()).sum();
    let is_consistent = dims == sizes.len() && coordinates == input.rank() + windows.spatial.len();
    op.require(is_consistent, "has offsets and sizes that do not fit its operands")?;

    let low = padding(cx, op, "low", "static_input_pad_low", input.rank())?;
    let output_low = padding(cx, op, "output_low", "static_output_pad_low", sizes.len())?;
    let output_high = padding(cx, op, "output_high", "static_output_pad_high", sizes.len())?;
    let mut unpadded = Values::new();
    for dim in 0..sizes.len() {
        let padding = cx.b.add(output_low[dim], output_high[dim]);
        let rest = cx.b.sub(sizes[dim], padding);
        unpadded.push(cx.b.with_constant(Binary::MaxS, rest, 0));
    }
    let pad_value =
        op.optional("padding").map(|_| cx.operands(op).scalars_of_type("padding", &input.element)).transpose()?;
    let input_pad_value = pad_value.clone();
    let columns = Tensor::lazy(&input.element, &sizes, vec![input.clone()], move |cx, sources, index| {
        let mut canonical = Values::from(index);
        for (&dim, &position) in order.iter().zip(index) {
            canonical[dim] = position;
        }
        let mut coordinates = Values::new();
        let mut positions = canonical.into_iter();
        for DimGroup { offsets, strides, basis } in &groups {
            let moved: Values = offsets.iter().zip(&mut positions).map(|(&offset, at)| cx.b.add(offset, at)).collect();
            let count = indexing::dot(&mut cx.b, &moved, strides);
            coordinates.extend(indexing::delinearize(&mut cx.b, count, basis));
        }
        let index = windows.locate(cx, &coordinates);
        let Some(input_pad_value) = &input_pad_value else { return sources[0].get(cx, &index) };
        let index: Values = index.iter().zip(&low).map(|(&padded, &low)| cx.b.sub(padded, low)).collect();
        let inside = sources[0].contains(&mut cx.b, &index);
        sources[0].get_or(cx, &index, inside, input_pad_value)
    });
    let columns = match pad_value {
        Some(pad_value) if unpadded != sizes => {
            let middle = crate::lower::Slice::dense(&mut cx.b, &output_low, &unpadded);
            columns.slice(&mut cx.b, &middle)?.padded(&sizes, &output_low, &pad_value)
        }
        _ => columns,
    };
    set_output_to_view(cx, op, "output", &columns)
}
