title: "Navigation: rules against search"
description: >-
  `whyworlds batch experiment-navigation --out DIR` sends the planner, best-first search and A* on the same ten
  trips through random fields of obstacles. The planner searches only at corners, and its paths stay close to
  A*'s, which are the shortest. With no obstacles the world is a plane and not a grid: `navigation` shows that.
world: {kind: navigation, size: 40, obstacles: 3, episodes: 10}
agents:
  planner: {kind: planner}
  best-first: {kind: best-first}
  astar: {kind: best-first, astar: true}
expect:
  agents.planner.scores.missed: 0
  agents.planner.scores.path_ratio: {max: 1.2}
sweep:
  runs: 20
  grid:
    world.obstacles: [1, 2, 4, 6, 9]
  plots:
    - {title: Search, score: expansions, against: world.obstacles, log: true}
    - {title: Paths, score: path_ratio, against: world.obstacles}
  labels:
    expansions: Expansions in ten trips
    path_ratio: Median ratio to the shortest path
    world.obstacles: Obstacles
    planner: Planner
    best-first: Best-first search
    astar: A*
