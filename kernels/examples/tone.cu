// A kernel for configs/own-pipeline.ini. Each pixel's colour needs only that pixel's brightness.
__global__ void colour(const float *brightness, float *rgb, int count) {
    int pixel = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (pixel >= count)
        return;
    for (int channel = 0; channel < 3; channel++) {
        float value = brightness[pixel];
        for (int pass = 0; pass < 200; pass++)
            value = __sinf(value + 0.1F * (float)(channel + 1));
        rgb[3 * (size_t)pixel + channel] = value;
    }
}
