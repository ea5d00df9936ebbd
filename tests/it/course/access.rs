//! Every route, as a visitor, a student, another student and a teacher.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Class, PICK, Person, script};

/// By rule, its routes below `/api/`. Those that destroy something are walked last.
const RULES: [(&str, &str); 6] = [
    (
        "anyone",
        "GET games, GET games/{game}, GET games/{game}/folder.zip, GET games/{game}/sample, POST games/{game}/picture,
        GET games/{game}/preview, GET games/{game}/automatic-board, POST games/{game}/query, GET games/{game}/training,
        GET template, GET matches, POST matches, POST traces, GET tournaments, GET leaderboard, GET session, POST session,
        DELETE session, POST invitation, POST join",
    ),
    (
        "account",
        "PUT account/password, POST account/token, POST submissions, POST assignments/{id}/hand-in, GET practice,
        POST practice, DELETE practice/{id}",
    ),
    (
        "class",
        "GET games/{game}/ownership, POST import, POST unzip, POST drafts, POST games/{game}/check,
        POST games/{game}/playtest, POST games/{game}/position, POST games/{game}/why, GET sandbox, GET assignments,
        GET assignments/{id}, GET ladder",
    ),
    (
        "owner",
        "PUT games/{game}, DELETE games/{game}, POST games/{game}/rename, GET accounts/{id}/submissions,
        GET submissions/{id}, GET submissions/{id}/files.zip, GET assignments/{id}/grades/{account}",
    ),
    (
        "operator",
        "POST games/{game}/training, DELETE games/{game}/training, POST collections, POST images, GET players,
        PUT players/{name}, DELETE players/{name}, POST tournaments, DELETE tournaments/{id}, POST tournaments/{id}/pause,
        POST tournaments/{id}/resume, POST tournaments/{id}/retry, GET accounts, POST accounts, PUT accounts/{id},
        DELETE accounts/{id}, POST accounts/{id}/link, POST class-list, POST invitations, POST assignments,
        PUT assignments/{id}, DELETE assignments/{id}, POST assignments/{id}/retry, GET assignments/{id}/grades,
        GET assignments/{id}/grades.csv, GET assignments/{id}/matches.csv, POST ladder, PUT ladder, POST knockouts",
    ),
    (
        "audience",
        "GET matches/{id}, GET matches/{id}/live, POST matches/{id}/view, POST matches/{id}/due, POST matches/{id}/seats,
        POST matches/{id}/moves, POST matches/{id}/take-back, POST matches/{id}/resign, POST matches/{id}/abort,
        POST matches/{id}/rematch, GET matches/{id}/steps/{step}, POST matches/{id}/steps/{step},
        GET matches/{id}/steps/{step}/analysis, POST matches/{id}/steps/{step}/analysis, GET matches/{id}/trace,
        GET matches/{id}/output, GET tournaments/{id}, GET tournaments/{id}/standings.csv, GET tournaments/{id}/bracket",
    ),
];
/// Whether each is let in: a visitor, another student, the student whose things these are, and a teacher.
type Admitted = [bool; 4];
const ANYONE: Admitted = [true; 4];
const CLASS: Admitted = [false, true, true, true];
const OWNER: Admitted = [false, false, true, true];
const TEACHER: Admitted = [false, false, false, true];
/// It is in the student's source, output and errors.
const SECRET: &str = "marzipan";

fn stated_rules(class: &Class) -> BTreeMap<String, String> {
    let document = class.get(&Person::default(), "openapi.json");
    let mut rules = BTreeMap::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let route = format!("{} {}", method.to_uppercase(), path.strip_prefix("/api/").unwrap());
            let rule = operation["x-access"].as_str().unwrap_or_else(|| panic!("{route} states no rule"));
            rules.insert(route, rule.to_owned());
        }
    }
    let expected = RULES.iter().flat_map(|(rule, routes)| {
        routes.split(',').map(|route| (route.trim().to_owned(), (*rule).to_owned()))
    });
    assert_eq!(rules, expected.collect());
    rules
}

#[test]
fn every_route_states_the_rule_that_is_listed_here() {
    assert!(stated_rules(&Class::new(&[])).len() > 80);
}

/// Bodies good enough to reach the handlers that check the owner themselves, or that would take long.
fn body_for(route: &str) -> Value {
    match route {
        "PUT games/{game}" => json!({ "rulesheet": PICK }),
        "POST games/{game}/rename" => json!({ "name": "anns" }),
        "POST games/{game}/playtest" => json!({ "seconds": 0.1 }),
        "POST matches/{id}/abort" => json!({ "creator_key": "wrong" }),
        _ => Value::Null,
    }
}

struct Walk {
    class: Class,
    people: [Person; 4],
    /// What tells of the student's work: the secret, and the hash that each of their grades comes with.
    secrets: [String; 2],
    /// The routes by which the student has seen the secret.
    revealing: Vec<String>,
}

impl Walk {
    #[track_caller]
    fn visit(&mut self, route: &str, body: &Value, admitted: Admitted) {
        for (place, person) in self.people.iter().enumerate() {
            let (status, reply) = self.class.request(person, route, body.clone());
            let is_shut_out = status == 401
                || (status == 403
                    && ["only for", "somebody else's"].iter().any(|words| reply.contains(words)));
            let context = format!("{route} as person {place}: {status} {reply}");
            assert!(is_shut_out != admitted[place] && status < 500, "{context}");
            let must_answer = route.starts_with("GET")
                && admitted[place]
                && !route.ends_with("/live")
                && !route.ends_with("/bracket");
            assert!(status == 200 || !must_answer, "{context}");
            assert!(place >= 2 || self.secrets.iter().all(|secret| !reply.contains(secret)), "{context}");
            self.revealing.extend((place == 2 && reply.contains(SECRET)).then(|| route.to_owned()));
        }
    }
}

#[test]
#[ignore = "needs Node and bubblewrap"]
fn every_route_lets_in_just_those_whom_its_rule_names() {
    let class = Class::new(&[]);
    let rules = stated_rules(&class);
    let (ann, bob, teacher) = (class.student("ann"), class.student("bob"), class.teacher.clone());
    class.ask(&ann, "PUT /api/games/anns", json!({ "rulesheet": PICK }));
    let assignment = class.assign("First", json!(["random"]), 1);
    let version =
        class.upload(&ann, &script(&format!("console.log('{SECRET}'); return '{SECRET}'")), Some(assignment));
    // Ann's player is also what Bob is graded against.
    let rematch =
        class.assign("Second", json!([{ "name": "Ann's", "player": format!("submission:{version}") }]), 1);
    class.upload(&bob, &super::picker(2), Some(rematch));
    class.start_ladder(4);
    class.settled_ladder();
    let knockout = class.knockout();
    let start_tournament = |request: Value| {
        crate::service::wait_until(|| {
            class.request(&teacher, "POST /api/tournaments", request.clone()).0 == 200
        });
        let id = class.get(&teacher, "tournaments")["tournaments"][0]["id"].as_i64().unwrap();
        crate::service::wait_until(|| {
            class.get(&teacher, &format!("tournaments/{id}"))["conclusion"].is_string()
        });
        id
    };
    let open = start_tournament(json!({ "name": "Open", "games": ["pick"], "players": ["random", "easy"] }));
    let gauntlet = start_tournament(
        json!({ "name": "Graded", "format": "gauntlet", "games": ["pick"], "players": ["easy"], "opponents": ["random"] }),
    );
    let first_match = |filter: &str| {
        class.get(&teacher, &format!("matches?{filter}"))["matches"][0]["id"].as_i64().unwrap()
    };
    let graded = |assignment: i64, student: &Person| {
        class.grades(assignment);
        class.get(student, &format!("assignments/{assignment}/grades/{}", student.id))["latest"]["matches"][0]
            ["match"]
            .as_i64()
            .unwrap()
    };
    let on_ladder =
        class.get(&teacher, "matches?ladder=true&player=ann+v1")["matches"][0]["id"].as_i64().unwrap();
    let (anns_graded, bobs_graded) = (graded(assignment, &ann), graded(rematch, &bob));
    let matches = [
        (first_match(&format!("tournament={open}")), ANYONE),
        (on_ladder, CLASS),
        (first_match(&format!("tournament={knockout}")), CLASS),
        (anns_graded, OWNER),
        (class.trial(version)["match"].as_i64().unwrap(), OWNER),
        (bobs_graded, [false, true, false, true]),
        (first_match(&format!("tournament={gauntlet}")), TEACHER),
    ];
    let tournaments = [(open, ANYONE), (knockout, CLASS), (gauntlet, TEACHER)];
    let listed = |who: &Person, path: &str, list: &str| -> Vec<Value> {
        class.get(who, path)[list].as_array().unwrap().iter().map(|each| each["id"].clone()).collect()
    };
    assert_eq!(listed(&Person::default(), "tournaments", "tournaments"), [open]);
    assert_eq!(listed(&bob, "tournaments", "tournaments"), [open, knockout]);
    assert_eq!(
        (listed(&bob, "matches", "matches").len(), &class.get(&bob, "leaderboard")["matches"]),
        (2, &json!(2))
    );
    assert!(!listed(&ann, &format!("matches?submission={version}"), "matches").contains(&bobs_graded.into()));

    let hash = class.get(&ann, &format!("submissions/{version}"))["hash"].as_str().unwrap().to_owned();
    let people = [Person::default(), bob, ann.clone(), teacher];
    let mut walk = Walk { class, people, secrets: [SECRET.to_owned(), hash], revealing: Vec::new() };
    for (filter, admitted) in [
        (format!("submission={version}"), OWNER),
        ("ladder=true".to_owned(), CLASS),
        ("mine=true".to_owned(), CLASS),
    ] {
        walk.visit(&format!("GET /api/matches?{filter}"), &Value::Null, admitted);
    }
    for (id, admitted) in tournaments {
        walk.visit(&format!("GET /api/matches?tournament={id}"), &Value::Null, admitted);
    }
    let person = json!({ "kind": "person" });
    for (route, body, admitted) in [
        (
            "POST /api/matches",
            json!({ "game": "pick", "seats": { "a": person, "b": person }, "from": { "match": anns_graded, "step": 1 } }),
            OWNER,
        ),
        (
            "POST /api/matches",
            json!({ "game": "pick", "seats": { "a": person, "b": { "kind": "program", "submission": version } } }),
            OWNER,
        ),
        ("POST /api/practice", json!({ "game": "pick", "submission": version, "opponent": "random" }), OWNER),
        (
            &format!("POST /api/assignments/{assignment}/hand-in"),
            json!({ "submission": version }),
            [false, false, true, false],
        ),
        (&format!("POST /api/matches/{on_ladder}/abort"), Value::Null, TEACHER),
        ("PUT /api/games/pick", json!({ "rulesheet": PICK }), TEACHER),
    ] {
        walk.visit(route, &body, admitted);
    }

    let mut routes: Vec<_> = rules.into_iter().collect();
    routes.sort_by_key(|(route, _)| (route.starts_with("DELETE"), route == "DELETE session"));
    for (route, rule) in routes {
        let (method, path) = route.split_once(' ').unwrap();
        let own_id = match path.split('/').next().unwrap() {
            "accounts" => ann.id,
            "submissions" => version,
            "tournaments" => open,
            _ => assignment,
        };
        let cases = match &*rule {
            "anyone" => vec![(own_id, ANYONE)],
            "account" | "class" => vec![(own_id, CLASS)],
            "owner" => vec![(own_id, OWNER)],
            "operator" => vec![(own_id, TEACHER)],
            _ if path.starts_with("matches") => matches.to_vec(),
            _ => tournaments.to_vec(),
        };
        for (id, admitted) in cases {
            let values = [
                ("{id}", id.to_string()),
                ("{account}", ann.id.to_string()),
                ("{game}", "anns".into()),
                ("{name}", "x".into()),
                ("{step}", "1".into()),
            ];
            let path = values.iter().fold(path.to_owned(), |path, (name, value)| path.replace(name, value));
            walk.visit(&format!("{method} /api/{path}"), &body_for(&route), admitted);
        }
    }
    for route in [
        format!("GET /api/submissions/{version}"),
        format!("GET /api/matches/{on_ladder}/output"),
        format!("GET /api/matches/{anns_graded}"),
    ] {
        assert!(walk.revealing.contains(&route), "{route}");
    }
}
