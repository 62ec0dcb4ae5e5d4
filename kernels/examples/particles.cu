// One independent sample of a particle system: a single block, with a thread for each particle and
// the positions in shared memory. It is an ordinary kernel, and knows nothing of streamlab.

constexpr int MOST_PARTICLES = 256;

__global__ void interact(float2 *positions, float2 *velocities, int steps, float dt) {
    __shared__ float2 others[MOST_PARTICLES];
    float2 position = positions[threadIdx.x];
    float2 velocity = velocities[threadIdx.x];
    for (int step = 0; step < steps; step++) {
        others[threadIdx.x] = position;
        __syncthreads();
        for (unsigned i = 0; i < blockDim.x; i++) {
            float dx = others[i].x - position.x;
            float dy = others[i].y - position.y;
            float nearness = rsqrtf(dx * dx + dy * dy + 0.01F);
            float pull = dt * nearness * nearness * nearness;
            velocity = {velocity.x + pull * dx, velocity.y + pull * dy};
        }
        position = {position.x + dt * velocity.x, position.y + dt * velocity.y};
        __syncthreads();
    }
    positions[threadIdx.x] = position;
    velocities[threadIdx.x] = velocity;
}
