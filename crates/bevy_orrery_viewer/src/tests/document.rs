use super::*;

type Edit<'a> = &'a dyn Fn(&mut Document) -> anyhow::Result<()>;

#[test]
fn every_edit_is_undone_and_redone_exactly() {
    let mut document = yard();
    let [cart, load, ball] = ["cart", "crate", "ball"].map(|name| find(&document, name));
    let edits: [Edit; 6] = [
        &|it| it.edit(ball.node(), |world| world.translate_occurrence(&ball, Vec3::Y)),
        &|it| it.reset(ball.node()),
        // The crate leaves an uneven scale, and so gains shear. It was the first child.
        &|it| it.reparent(&load, Some(&ball)),
        &|it| it.toggle_hidden(ball.node()),
        &|it| it.reparent(&load, None),
        &|it| it.reparent(&cart, Some(&load)),
    ];
    let mut states = vec![snapshot(&document)];
    for edit in edits {
        edit(&mut document).unwrap();
        document.history.close_step();
        assert_ne!(states.last(), Some(&snapshot(&document)));
        states.push(snapshot(&document));
    }
    for state in states.iter().rev().skip(1) {
        document.undo().unwrap();
        assert_eq!(&snapshot(&document), state);
    }
    assert!(!document.history.can_undo() && !document.history.has_unsaved_edits());
    for state in &states[1..] {
        document.redo().unwrap();
        assert_eq!(&snapshot(&document), state);
    }
}

#[test]
fn an_edit_in_place_of_a_saved_one_is_unsaved() {
    let (mut document, folder) = (yard(), tempfile::tempdir().unwrap());
    let [cart, ball] = ["cart", "ball"].map(|name| find(&document, name).node());
    document.toggle_hidden(cart).unwrap();
    document.save(&folder.path().join("yard.glb")).unwrap();
    assert!(!document.history.has_unsaved_edits());
    document.undo().unwrap();
    document.toggle_hidden(ball).unwrap();
    assert!(document.history.has_unsaved_edits());
}

#[test]
fn a_node_does_not_cross_the_edge_of_a_shared_subtree() {
    let mut document = Document::new(crate::solar::system().unwrap()).unwrap();
    let [pebble, rock, moon] = ["pebble", "large rock", "moon"].map(|name| find(&document, name));
    for (node, parent) in [(&pebble, Some(&moon)), (&moon, Some(&pebble)), (&pebble, None)] {
        let refusal = document.reparent(node, parent).unwrap_err().to_string();
        assert!(refusal.contains("shared subtree"), "{refusal}");
    }
    assert!(!document.history.can_undo());
    document.reparent(&pebble, Some(&rock)).unwrap();
}

#[test]
fn what_lies_in_the_selection_follows_random_clicks_and_reparents() {
    let mut document = Document::new(crate::solar::system().unwrap()).unwrap();
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..200 {
        let paths: Vec<_> = snapshot(&document).into_iter().map(|it| it.path).collect();
        let [one, other] = [(); 2].map(|()| random.choice(&paths[..30]).unwrap());
        match random.u8(..8) {
            0 => document.undo().unwrap(),
            // Many of these are refused.
            1 | 2 => _ = document.reparent(one, Some(other)),
            kind => document.click(Some(one.clone()), kind > 3),
        }
        document.history.close_step();
        let mut tops = Vec::new();
        for path in &paths {
            let selected =
                document.line_of(path).iter().filter(|it| document.is_selected(it)).count();
            assert_eq!(document.selected.covers(path), selected > 0);
            tops.extend((selected == 1 && document.is_selected(path)).then(|| path.node()));
        }
        let mut listed: Vec<_> = document.selected.tops.iter().map(NodePath::node).collect();
        tops.sort();
        tops.dedup();
        listed.sort();
        assert_eq!(listed, tops);
    }
}
