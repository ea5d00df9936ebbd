//! Strongly connected components of a directed graph.

const UNSEEN: u32 = u32::MAX;
const DONE: u32 = u32::MAX - 1;

/// Calls `visit` with each component that `roots` reach, after all the components that it reaches.
/// Within a component, nodes come in the order in which the search finished them.
pub fn for_each_component<Edges: Iterator<Item = usize>>(
    node_count: usize,
    roots: impl IntoIterator<Item = usize>,
    edges: impl Fn(usize) -> Edges,
    mut visit: impl FnMut(&[usize]),
) {
    // Tarjan's algorithm without recursion, since circuits are deep.
    let mut order = vec![UNSEEN; node_count];
    let mut seen = 0;
    let mut finished = Vec::new();
    let mut path: Vec<(usize, Edges, u32, usize)> = Vec::new();
    for root in roots {
        let mut entering = (order[root] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                order[node] = seen;
                path.push((node, edges(node), seen, finished.len()));
                seen += 1;
            }
            let Some((node, remaining, low, first)) = path.last_mut() else { break };
            match remaining.next() {
                Some(next) if order[next] == UNSEEN => entering = Some(next),
                Some(next) => *low = order[next].min(*low),
                None => {
                    let node = *node;
                    let low = *low;
                    let first = *first;
                    path.pop();
                    finished.push(node);
                    if low == order[node] {
                        visit(&finished[first..]);
                        finished.drain(first..).for_each(|member| order[member] = DONE);
                    } else if let Some(parent) = path.last_mut() {
                        parent.2 = parent.2.min(low);
                    }
                }
            }
        }
    }
}
