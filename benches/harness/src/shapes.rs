//! Hierarchies, as lists of parents in the order of spawning.

/// For each node, the position of its parent.
pub type Shape = Vec<Option<usize>>;

/// The nodes of a [`rig`].
pub const RIG: usize = 68;

/// A full tree, level by level.
pub fn uniform(levels: u32, width: usize) -> Shape {
    let nodes: usize = (0..levels).map(|level| width.pow(level)).sum();
    (0..nodes).map(|node| Some(node.checked_sub(1)? / width)).collect()
}

/// A node with budget `b` has up to `width` children, of budgets `b - 1`, `b - 2` and so on.
pub fn lopsided(budget: usize, width: usize) -> Shape {
    let (mut shape, mut stack) = (Shape::new(), vec![(None, budget)]);
    while let Some((parent, budget)) = stack.pop() {
        let budgets = budget.saturating_sub(width)..budget;
        stack.extend(budgets.map(|budget| (Some(shape.len()), budget)));
        shape.push(parent);
    }
    shape
}

/// A humanoid skeleton, depth-first.
pub fn rig() -> Shape {
    let mut shape = vec![None];
    let mut limb = |from: usize, bones: usize| {
        (0..bones).fold(from, |parent, _| {
            shape.push(Some(parent));
            shape.len() - 1
        })
    };
    let hips = limb(0, 1);
    let chest = limb(hips, 3);
    let head = limb(chest, 2);
    for _ in 0..3 {
        limb(head, 1);
    }
    for _ in 0..2 {
        let hand = limb(chest, 4);
        for _ in 0..5 {
            limb(hand, 4);
        }
    }
    for _ in 0..2 {
        limb(hips, 5);
    }
    shape
}

/// `count` copies of a shape, one after the other.
pub fn copies(count: usize, shape: &Shape) -> Shape {
    let copy = |copy| shape.iter().map(move |parent| parent.map(|up| copy * shape.len() + up));
    (0..count).flat_map(copy).collect()
}
