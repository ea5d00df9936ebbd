"""Grows a course's store for bench/course.cjs, by copying its one student with all that they have played.

Usage: course_store.py STORE STUDENTS
"""

import json
import sqlite3
import sys
from typing import Any

Row = dict[str, Any]
LADDER_MATCHES_STARTED = 20
PUBLIC_MATCHES = 13


class Copier:
    def __init__(self, path: str) -> None:
        self.store = sqlite3.connect(path)
        self.store.row_factory = sqlite3.Row

    def rows(self, table: str, condition: str, *values: object) -> list[Row]:
        return [dict(row) for row in self.store.execute(f"SELECT * FROM {table} WHERE {condition}", values)]

    def add(self, table: str, row: Row, **changes: object) -> int:
        row = {name: value for name, value in {**row, **changes}.items() if name != "id"}
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self.store.execute(insert, list(row.values())).lastrowid or 0

    def copy_match(self, match: int, versions: list[int], **changes: object) -> int:
        """`versions` take the seats that the student had, or if there are two, both seats."""
        [row] = self.rows("matches", "id = ?", match)
        seats = json.loads(row["seats"])
        for seat, version in zip([each for each in seats if "submission" in each or len(versions) == 2], versions):
            seat["submission"] = version
        copy = self.add("matches", row, seats=json.dumps(seats), **changes)
        for table in ("moves", "errors", "outputs"):
            for part in self.rows(table, "match = ?", match):
                self.add(table, part, match=copy)
        for version in versions:
            self.add("plays", {"submission": version, "match": copy})
        return copy

    def copy_student(self, student: Row, version: Row, number: int) -> int:
        """Gives the id of the copy's version."""
        account = self.add("accounts", student, login=f"student{number:03}", name=f"Student {number}")
        copy = self.add("submissions", version, account=account)
        for row in self.rows("submitted_files", "submission = ?", version["id"]):
            self.add("submitted_files", row, submission=copy)
        for row in self.rows("hand_ins", "account = ?", student["id"]):
            self.add("hand_ins", row, account=account, submission=copy)
        # With the assignment named, the table's key can be used.
        graded = "assignment IN (SELECT id FROM assignments) AND submission = ?"
        for row in self.rows("graded_matches", graded, version["id"]):
            self.add("graded_matches", row, submission=copy, match=self.copy_match(row["match"], [copy], owner=account))
        self.copy_match(json.loads(version["trial"])["match"], [copy], owner=account)
        return copy

    def copy_ladder(self, versions: list[int]) -> None:
        played = self.rows("ladder_matches", "result NOT NULL")
        for place, version in enumerate(versions):
            for gap in range(1, LADDER_MATCHES_STARTED + 1):
                row = played[(place * gap) % len(played)]
                pair = [version, versions[(place + gap) % len(versions)]]
                result = json.loads(row["result"])
                for seat, own in zip(result["seats"], pair):
                    seat["player"] = str(own)
                self.add("ladder_matches", row, match=self.copy_match(row["match"], pair), result=json.dumps(result))


def main() -> None:
    copier = Copier(sys.argv[1])
    [student] = copier.rows("accounts", "NOT is_teacher")
    [version] = copier.rows("submissions", "account = ?", student["id"])
    [public] = copier.rows("matches", "audience = 0")
    copies = [copier.copy_student(student, version, number) for number in range(1, int(sys.argv[2]))]
    versions = [version["id"], *copies]
    copier.copy_ladder(versions)
    for _ in range(PUBLIC_MATCHES * len(versions)):
        copier.copy_match(public["id"], [])
    copier.store.commit()
    print(copier.store.execute("SELECT count(*) FROM matches").fetchone()[0])


if __name__ == "__main__":
    main()
