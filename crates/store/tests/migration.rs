//! Stores of earlier formats.

use anygame_referee::Ending;
use anygame_store::{Filter, KeyHash, Store, StoreError};

const FORMAT_1: &str = r#"
    PRAGMA application_id = 0x616e7967; PRAGMA user_version = 1;
    INSERT INTO versions VALUES (1, 'g', NULL, 'role(x)', NULL, '', 0);
    INSERT INTO matches VALUES
        (4, 'g', 1, 40, '[{"role":"x","occupant":{"kind":"person"},"key":"k"}]', NULL, 0, NULL, NULL, NULL, NULL),
        (3, 'g', 1, 30, '[]', NULL, 0, '{"goals":{"x":5},"conceded_by":null,"reason":null}', NULL, NULL, NULL),
        (2, 'g', 1, 20, '[]', NULL, 0, '{"goals":{"x":0},"conceded_by":"x","reason":"x ran out of time"}', 4, NULL, NULL),
        (1, 'g', 1, 10, '[]', NULL, 0, '{"goals":{"x":0},"conceded_by":"x","reason":"x resigned"}', 2, NULL, NULL);
    INSERT INTO moves VALUES (4, 0, 'x', 'go(1)', 250);
"#;

#[test]
fn format_1_opens_whole_once_its_server_has_stopped() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("format-1");
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    let old = rusqlite::Connection::open(folder.join("anygame.sqlite")).unwrap();
    old.execute_batch(&format!("{}{FORMAT_1}", include_str!("../src/schema_1.sql"))).unwrap();
    drop(old);

    let texts = Store::peek(&folder).unwrap().unwrap().texts_of_version(1).unwrap().unwrap();
    assert_eq!((&*texts.rulesheet, &texts.board), ("role(x)", &None));
    let old_server = Store::peek(&folder).unwrap().unwrap().claim("serve").unwrap();
    assert!(matches!(Store::open(&folder), Err(StoreError::InUseByEarlierRelease(_))));
    drop(old_server);
    let store = Store::open(&folder).unwrap();
    assert_eq!(store.keep_texts(&texts).unwrap(), 1);
    let matches: Vec<_> = (1..=4).map(|id| store.load_match(id).unwrap().unwrap()).collect();
    let found: Vec<_> = matches
        .iter()
        .map(|stored| {
            (stored.row.seed, stored.row.series, stored.row.verdict.as_ref().map(|verdict| verdict.ending))
        })
        .collect();
    let expected = [
        (10, None, Some(Ending::Resignation)),
        (20, Some(1), Some(Ending::Timeout)),
        (30, None, Some(Ending::Rules)),
        (40, Some(1), None),
    ];
    assert_eq!(found, expected);
    let open = &matches[3];
    assert_eq!(
        (&*open.transcript.moves[0].action, &open.row.seats[0].key),
        ("go(1)", &Some(KeyHash::of("k")))
    );
    assert_ne!(open.row.secret.unwrap(), matches[2].row.secret.unwrap());
}

const FORMAT_4: &str = r#"
    PRAGMA application_id = 0x616e7967; PRAGMA user_version = 4;
    INSERT INTO versions VALUES (1, 'g', 1, 'role(x)', NULL, '', 0, NULL);
    INSERT INTO players VALUES ('ann', 'random');
    INSERT INTO matches (id, game, version, seed, seats, created, creator_key) VALUES
        (1, 'g', 1, 1, '[{"role":"x","occupant":{"kind":"person"},"key":"seat-secret"},{"role":"o","occupant":{"kind":"chance"}}]', 0, 'creator-secret');
"#;

#[test]
fn format_4_stays_public_and_its_keys_work_but_leave_the_file() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("format-4");
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    let schemas = [
        include_str!("../src/schema_1.sql"),
        include_str!("../src/schema_2.sql"),
        include_str!("../src/schema_3.sql"),
        include_str!("../src/schema_4.sql"),
    ];
    let old = rusqlite::Connection::open(folder.join("anygame.sqlite")).unwrap();
    old.execute_batch(&(schemas.concat() + FORMAT_4)).unwrap();
    drop(old);

    let store = Store::open(&folder).unwrap();
    let [row] = &store.list_matches(&Filter::default(), 10).unwrap()[..] else { panic!() };
    let keys = [&row.seats[0].key, &row.seats[1].key, &row.creator_key];
    assert_eq!(keys, [&Some(KeyHash::of("seat-secret")), &None, &Some(KeyHash::of("creator-secret"))]);
    assert_eq!((&*store.players().unwrap()["ann"], store.versions("g").unwrap().len()), ("random", 1));
    drop(store);
    let file = std::fs::read(folder.join("anygame.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&file).contains("-secret"));
}
