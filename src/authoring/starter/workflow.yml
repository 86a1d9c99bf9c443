# Checks the course itself: each solver passes its cases, and each wrong solution is still caught.
# Set the variable JUDGE_URL to the address of the judge binary.
name: judge
on: [push, pull_request]
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - run: curl -fsSL "$JUDGE_URL" -o "$RUNNER_TEMP/judge" && sudo install "$RUNNER_TEMP/judge" /usr/local/bin/
        env:
          JUDGE_URL: ${{ vars.JUDGE_URL }}
      - uses: actions/checkout@v4
      - run: judge grade cases/ --config judge.toml
