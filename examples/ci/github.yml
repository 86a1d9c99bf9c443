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
      - run: cargo install --locked --git "$JUDGE_GIT_URL" judge
        env:
          JUDGE_GIT_URL: ${{ vars.JUDGE_GIT_URL }}
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.COURSE_REPOSITORY }}
          token: ${{ secrets.COURSE_READ_TOKEN }}
          persist-credentials: false
          path: course
      - run: mv course "$RUNNER_TEMP/course"
      - uses: actions/checkout@v4
      - run: judge grade "$RUNNER_TEMP/course/cases" --config "$RUNNER_TEMP/course/judge.toml" -s .
