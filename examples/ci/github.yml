# For a student's repository, as .github/workflows/grade.yml. The cases and judge.toml come from the
# course's own repository, which the student cannot edit.
name: grade
on: push
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    steps:
      - run: curl -fsSL "$JUDGE_URL" -o "$RUNNER_TEMP/judge" && sudo install "$RUNNER_TEMP/judge" /usr/local/bin/
        env:
          JUDGE_URL: ${{ vars.JUDGE_URL }}
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.COURSE_REPOSITORY }}
          token: ${{ secrets.COURSE_READ_TOKEN }}
          persist-credentials: false
          path: course
      - run: mv course "$RUNNER_TEMP/course"
      - uses: actions/checkout@v4
      - run: judge grade "$RUNNER_TEMP/course/cases" --config "$RUNNER_TEMP/course/judge.toml" -s .
