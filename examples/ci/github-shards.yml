# For the course's repository, with the students' work under class/.
name: grade the class
on: workflow_dispatch
permissions:
  contents: read
env:
  JUDGE_URL: ${{ vars.JUDGE_URL }}
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - run: curl -fsSL "$JUDGE_URL" -o "$RUNNER_TEMP/judge" && sudo install "$RUNNER_TEMP/judge" /usr/local/bin/
      - uses: actions/checkout@v4
      # Status 1 and 2 are the merge's to give, and it also notices a missing report.
      - run: judge grade cases/ --config judge.toml --class class --shard "$SHARD/4" --json "shard-$SHARD.json" || true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json
  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - run: curl -fsSL "$JUDGE_URL" -o "$RUNNER_TEMP/judge" && sudo install "$RUNNER_TEMP/judge" /usr/local/bin/
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: judge merge shard-*.json --csv grades.csv --html report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: grades
          path: |
            grades.csv
            report.html
